package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Tile;

/** Takes a search through its tiles: recalls those that a journal has, records the others, and passes the hits on. */
final class SearchRun {
    /** The tiles that a crew is given at a time. */
    private static final int WAVE = 4096;

    /** A search of more than one wave gets tiles of up to this many times the usual work, which a kill may lose. */
    private static final int COARSEST_CUT = 256;

    private static final String TILE_LENGTH = "rows of a shared tile";

    /** Takes the hits of one tile, row after row, and says whether to go on. */
    interface Taker {
        boolean take(long[] rows, long count);
    }

    private final SearchKernels kernels;
    private final long passes;
    private final long rows;
    private final Taker taker;
    private final Journal journal;
    private final Monitor monitor;
    private double testsDone;

    SearchRun(SearchKernels kernels, Taker taker, Journal journal, Monitor monitor) {
        this.kernels = kernels;
        this.passes = kernels.sweep().passes();
        this.rows = kernels.sweep().rows();
        this.taker = taker;
        this.journal = journal.within(kernels.sweep().order());
        this.monitor = monitor;
    }

    /** After a shared run, it stops where that run's tiles did, so as to find those beyond a gap. */
    void alone(Prober prober) {
        long length = journal.recall(TILE_LENGTH).isPresent() ? settledLength(rows) : rows;
        for (long pass = 0; pass < passes; pass++) {
            for (long first = 0; first < rows; ) {
                Found found = recall(pass, first);
                if (found == null) {
                    found = prober.search(pass, first, endOfTile(first, length), monitor);
                    record(pass, first, found);
                }
                if (!passOn(first, found)) {
                    return;
                }
                first = found.end();
            }
        }
    }

    /** Tiles end at multiples of one length, so a later run finds those that were recorded out of turn. */
    void shared(Crew crew, Crew.Shift shift) {
        long length = settledLength(tileLength(crew));
        List<Tile> wave = new ArrayList<>();
        for (long pass = 0; pass < passes; pass++) {
            for (long first = 0; first < rows; ) {
                Found found = recall(pass, first);
                long end = found != null ? found.end() : endOfTile(first, length);
                if (found == null) {
                    wave.add(new Tile(pass * Math.ceilDiv(rows, length) + first / length, pass, first, end));
                } else if (!passOn(first, found)) {
                    return;
                }
                if (wave.size() == WAVE && !finish(wave, shift)) {
                    return;
                }
                first = end;
            }
        }
        finish(wave, shift);
    }

    private long settledLength(long proposed) {
        return Math.clamp(journal.settle(TILE_LENGTH, proposed), 1, rows);
    }

    private long endOfTile(long row, long length) {
        return Math.min(rows, (row / length + 1) * length);
    }

    private long tileLength(Crew crew) {
        double wanted = crew.tilesFor(kernels.work());
        double tiles = Math.max(Math.min(wanted, WAVE), wanted / COARSEST_CUT);
        return (long) Math.ceil((double) rows * (double) passes / tiles);
    }

    /** Empties the wave, and says whether to go on. */
    private boolean finish(List<Tile> wave, Crew.Shift shift) {
        while (!wave.isEmpty()) {
            List<Tile> tiles = List.copyOf(wave);
            wave.clear();
            Crew.Taker each = (tile, found) -> {
                record(tile.pass(), tile.first(), found);
                if (found.end() < tile.end()) {
                    wave.add(tile.from(found.end()));
                }
                return passOn(tile.first(), found);
            };
            if (!shift.run(tiles, each, monitor)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Found recall(long pass, long first) {
        return journal.recall(key(pass, first)).map(Found::of).orElse(null);
    }

    private void record(long pass, long first, Found found) {
        if (!journal.equals(Journal.NONE)) {
            journal.record(key(pass, first), found.payload());
        }
    }

    private static String key(long pass, long first) {
        return "pass " + pass + " from " + first;
    }

    private boolean passOn(long first, Found found) {
        Workload workload = kernels.workload();
        double tests = workload.testsBefore(found.end()) - workload.testsBefore(first);
        testsDone += tests;
        monitor.searched(tests, found.count());
        monitor.report(testsDone / workload.tests());
        return taker.take(found.rows(), found.count());
    }
}
