package org.tailfold.spark;

import java.lang.foreign.Arena;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.tailfold.Engine;
import org.tailfold.compiler.backend.Closing;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Tile;
import org.tailfold.compiler.crew.Receipt;
import org.tailfold.compiler.crew.RemoteHand;
import org.tailfold.files.Sources;
import org.tailfold.tiles.TileInterface;

/**
 * What an executor keeps between the tasks of a round: its arrays, plans and tables. No message says that a round has
 * ended, so one that is idle is closed when another begins, or after a while.
 */
final class OpenRound {
    private static final long IDLE_SECONDS = 30;

    /** It also guards each round's counts of tasks. */
    private static final Map<UUID, OpenRound> OPEN = new HashMap<>();

    private final TileWork work;
    private final Sources sources;

    @SuppressWarnings("MustBeClosedChecker") // The round closes it.
    private final Arena arena = Arena.ofShared();

    private final Map<Integer, Storage> read = new HashMap<>();
    private final Map<Engine, Deque<RemoteHand>> idleHands = new ConcurrentHashMap<>();
    private int running;
    private long finished;

    private OpenRound(TileWork work) {
        this.work = work;
        // Under a limit, decoded inputs go to temporary files.
        this.sources = work.recipe().memoryLimit() == 0 ? new Sources() : new Sources(0);
    }

    static Receipt run(TileWork work, Engine engine, Tile tile, Monitor monitor) {
        OpenRound round = enter(work);
        try {
            return round.runOn(engine, tile, monitor);
        } finally {
            round.leave();
        }
    }

    private static OpenRound enter(TileWork work) {
        synchronized (OPEN) {
            if (!OPEN.containsKey(work.id())) {
                List.copyOf(OPEN.values()).forEach(other -> other.closeIfIdleSince(other.finished));
            }
            OpenRound round = OPEN.computeIfAbsent(work.id(), _ -> new OpenRound(work));
            round.running++;
            return round;
        }
    }

    private void leave() {
        synchronized (OPEN) {
            running--;
            long now = ++finished;
            CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS).execute(() -> closeIfIdleSince(now));
        }
    }

    private void closeIfIdleSince(long then) {
        synchronized (OPEN) {
            if (running == 0 && finished == then && OPEN.remove(work.id(), this)) {
                try (sources;
                        arena) {
                    Closing.all(
                            idleHands.values().stream().flatMap(Deque::stream).toList(), RemoteHand::close);
                }
            }
        }
    }

    private Receipt runOn(Engine engine, Tile tile, Monitor monitor) {
        Deque<RemoteHand> idle = idleHands.computeIfAbsent(engine, _ -> new ConcurrentLinkedDeque<>());
        RemoteHand spare = idle.poll();
        RemoteHand hand = spare != null
                ? spare
                : new RemoteHand(TileInterface.get().memberOf(engine), work.unpack(), work.operands(), arrays());
        try {
            Receipt receipt = hand.run(tile, monitor);
            idle.push(hand);
            return receipt;
        } catch (RuntimeException | Error failure) {
            try (hand) {
                throw failure;
            }
        }
    }

    private synchronized Map<Integer, Storage> arrays() {
        work.read().forEach((number, delivery) -> read.computeIfAbsent(number, _ -> delivery.open(sources, arena)));
        return Map.copyOf(read);
    }
}
