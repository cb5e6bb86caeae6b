package org.tailfold.compiler.crew;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Closing;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Hand;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Tile;
import org.tailfold.compiler.formula.DeepStack;

/**
 * Devices of this machine, each with a thread. A tile's number decides its device, in proportion to
 * their peaks: taking turns by the clock would change the bits between runs.
 */
public final class LocalCrew implements Crew {
    private final List<Member> members;

    public LocalCrew(List<Member> members) {
        this.members = List.copyOf(members);
    }

    @Override
    public String name() {
        return members.stream().map(member -> member.facts().name()).collect(Collectors.joining(","));
    }

    /** The fastest device's: smaller tiles would waste more of its time than a slow device could add. */
    @Override
    public Executable.Work tileWork() {
        return members.stream()
                .map(Member::tileWork)
                .max(Comparator.comparingDouble(Executable.Work::operations))
                .orElseThrow();
    }

    /** With its bits reversed, a number lies in [0, 1), and any run of numbers is spread evenly. */
    private int memberFor(Tile tile) {
        double[] peaks = members.stream()
                .mapToDouble(member -> member.facts().operationsPerSecond())
                .toArray();
        double place = (double) (Long.reverse(tile.number()) >>> 11)
                * 0x1p-53
                * Arrays.stream(peaks).sum();
        int member = 0;
        while (member < peaks.length - 1 && place >= peaks[member]) {
            place -= peaks[member++];
        }
        return member;
    }

    @Override
    public Shift open(Round round, List<Operand> operands) {
        return new LocalShift(round, operands.stream().map(Operand::storage).toList());
    }

    private final class LocalShift implements Shift {
        private final Round round;
        private final List<Storage> storages;
        private final Map<Integer, Hand> hands = new ConcurrentHashMap<>();
        private volatile boolean isStopped;
        private @Nullable Throwable failure;

        LocalShift(Round round, List<Storage> storages) {
            this.round = round;
            this.storages = storages;
        }

        @Override
        public boolean run(List<Tile> tiles, Taker taker, Monitor monitor) {
            Monitor untilStopped = Monitor.cancelledIf(() -> isStopped || monitor.isCancelled());
            List<CompletableFuture<Void>> threads = new ArrayList<>();
            tiles.stream()
                    .collect(Collectors.groupingBy(LocalCrew.this::memberFor))
                    .forEach((member, own) -> threads.add(CompletableFuture.runAsync(
                            () -> work(member, own, taker, untilStopped),
                            Thread.ofPlatform().daemon().name("tailfold-crew-" + member)::start)));
            threads.forEach(CompletableFuture::join);
            if (failure != null) {
                DeepStack.await(CompletableFuture.failedFuture(failure));
            }
            return !isStopped;
        }

        private void work(int member, List<Tile> tiles, Taker taker, Monitor monitor) {
            try {
                for (Tile tile : tiles) {
                    monitor.stopIfCancelled();
                    Hand hand = hands.get(member);
                    if (hand == null) {
                        hand = members.get(member).join(round, storages);
                        hands.put(member, hand);
                    }
                    Found found = hand.run(tile, monitor);
                    synchronized (this) {
                        isStopped = isStopped || !taker.take(tile, found);
                    }
                }
            } catch (RuntimeException | Error thrown) {
                stop(thrown);
            }
        }

        /** What follows the first stop is only its echo. */
        private synchronized void stop(Throwable cause) {
            if (!isStopped) {
                failure = cause;
                isStopped = true;
            }
        }

        @Override
        public void close() {
            Closing.all(hands.values(), Hand::close);
        }
    }
}
