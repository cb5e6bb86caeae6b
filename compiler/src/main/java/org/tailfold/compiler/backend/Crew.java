package org.tailfold.compiler.backend;

import java.util.List;

/** Devices that run the tiles of one that leads: those of one machine, or a cluster's. Safe for several threads. */
public interface Crew {
    /** A modest job is cut this finely too, so that it reaches every device. */
    int ENOUGH_TILES = 64;

    /** Such tiles are at most this many times smaller than usual. */
    int FINEST_CUT = 32;

    /** For people. */
    String name();

    /** What a tile should hold. Not by the number of devices, so that the bits are not. */
    Executable.Work tileWork();

    /** The largest heap of a process that runs tiles. */
    default long heapBytes() {
        return Runtime.getRuntime().maxMemory();
    }

    /** The operands are in the order in which the round numbers its arrays. */
    Shift open(Round round, List<Operand> operands);

    /** One device, in the process that it belongs to. */
    interface Member {
        DeviceFacts facts();

        Executable.Work tileWork();

        /** Readies it for a round's tiles. The storages are in the order of the operands. */
        Hand join(Round round, List<Storage> storages);
    }

    /** The crew at work on one round. One thread uses it. */
    interface Shift extends AutoCloseable {
        /**
         * Returns when the taker has had every tile, in any order, or has had enough. A tile's results are in the
         * written operands before it is taken. After a return or an exception, nothing writes to them any more.
         *
         * @return whether the taker had every tile and still wanted more
         */
        boolean run(List<Tile> tiles, Taker taker, Monitor monitor);

        @Override
        void close();
    }

    /** One thread at a time calls it. */
    interface Taker {
        /** Says whether to go on. */
        boolean take(Tile tile, Found found);
    }

    default double tilesFor(Executable.Work work) {
        double usual = work.inUnitsOf(tileWork());
        return Math.ceil(Math.max(usual, Math.min(ENOUGH_TILES, usual * FINEST_CUT)));
    }

    /** What the leader can do in a moment, it does itself. */
    default boolean isWorthAsking(Executable.Work work, Executable.Work leadersTile) {
        return tilesFor(work) > 1 || work.inUnitsOf(leadersTile) > 1;
    }
}
