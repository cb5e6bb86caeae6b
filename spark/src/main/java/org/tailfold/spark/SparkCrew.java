package org.tailfold.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Tile;
import org.tailfold.compiler.data.HostArray;

/** A cluster's executors as a crew: each tile is a task. */
record SparkCrew(SparkContext context, EngineRecipe recipe, SharedFiles files) implements Crew {
    /** Some tenths of a second on one core, and on an H100. */
    private static final Executable.Work CORE_TILE = new Executable.Work(4e9, 0x1p33);

    private static final Executable.Work GPU_TILE = new Executable.Work(4e9, 0x1p43);
    private static final long LARGEST_BROADCAST_FILE = 16 << 20;

    @Override
    public String name() {
        return "Spark's executors";
    }

    @Override
    public Executable.Work tileWork() {
        return recipe.usesGpus(context.getConf()) ? GPU_TILE : CORE_TILE;
    }

    @Override
    public long heapBytes() {
        return context.isLocal() ? Runtime.getRuntime().maxMemory() : (long) context.executorMemory() << 20;
    }

    @Override
    public Shift open(Round round, List<Operand> operands) {
        if (context.isStopped()) {
            throw Jobs.stopped();
        }
        Map<Integer, Delivery> read = new HashMap<>();
        for (int number = 0; number < operands.size(); number++) {
            if (operands.get(number).use() == Operand.Use.READ) {
                read.put(number, deliveryOf(operands.get(number).array()));
            }
        }
        return new SparkShift(
                new TileWork(UUID.randomUUID(), recipe, TileWork.pack(round), operands.size(), read), operands);
    }

    private Delivery deliveryOf(HostArray array) {
        return files.deliveryOf(array.memory())
                .filter(_ -> array.layout().denseBytes() > LARGEST_BROADCAST_FILE)
                .orElseGet(() -> BroadcastArray.of(context, array));
    }

    private final class SparkShift implements Shift {
        private final TileWork work;
        private final List<Operand> operands;

        SparkShift(TileWork work, List<Operand> operands) {
            this.work = work;
            this.operands = operands;
        }

        @Override
        public boolean run(List<Tile> tiles, Taker taker, Monitor monitor) {
            int perJob = tilesPerJob(tiles.size());
            for (int first = 0; first < tiles.size(); first += perJob) {
                List<Tile> some = tiles.subList(first, Math.min(tiles.size(), first + perJob));
                if (!new Jobs(context)
                        .run(
                                some,
                                work,
                                (tile, reply) -> taker.take(tile, reply.get().deliver(operands)),
                                monitor)) {
                    return false;
                }
            }
            return true;
        }

        /** Spark aborts a job whose results pass a limit, and they may all wait in the driver's heap. */
        private int tilesPerJob(int tiles) {
            long limit = context.getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
            double room = Math.min(
                            limit == 0 ? Long.MAX_VALUE : limit,
                            Runtime.getRuntime().maxMemory())
                    / 4.0;
            double written = operands.stream()
                    .filter(operand -> operand.use() == Operand.Use.WRITTEN)
                    .mapToDouble(operand -> (double) operand.layout().denseBytes())
                    .sum();
            return Math.clamp((long) (tiles * room / Math.max(1, written)), 1, tiles);
        }

        @Override
        public void close() {
            if (!context.isStopped()) {
                work.read().values().forEach(Delivery::withdraw);
            }
        }
    }
}
