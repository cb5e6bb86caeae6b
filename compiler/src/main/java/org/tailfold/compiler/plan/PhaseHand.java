package org.tailfold.compiler.plan;

import java.util.List;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Hand;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Tile;

/** Runs tiles of one phase for another device. */
public final class PhaseHand implements Hand {
    private final Machine machine;
    private final int phase;
    private final Settings settings;
    private final List<Storage> storages;
    private Phases phases;

    public PhaseHand(Machine machine, Round.OfPhase round, Settings settings, List<Storage> storages) {
        this.machine = machine;
        this.phase = round.phase();
        this.settings = settings;
        this.storages = storages;
        this.phases = Phases.of(round);
    }

    @Override
    public Found run(Tile tile, Monitor monitor) {
        phases = phases.renewed();
        phases.schedule(machine, settings, phase, tile.number(), storages).run(storages, monitor);
        return Found.NOTHING;
    }
}
