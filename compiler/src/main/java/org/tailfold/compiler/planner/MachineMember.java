package org.tailfold.compiler.planner;

import java.util.List;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Hand;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.PhaseHand;
import org.tailfold.compiler.search.SearchPlan;

/** A compiled back end's part in a crew. */
public record MachineMember(Machine machine) implements Crew.Member {
    @Override
    public DeviceFacts facts() {
        return machine.facts();
    }

    @Override
    public Executable.Work tileWork() {
        return machine.tileWork();
    }

    @Override
    public Hand join(Round round, List<Storage> storages) {
        Settings settings = round.settings().within(facts());
        return switch (round) {
            case Round.OfPhase phase -> new PhaseHand(machine, phase, settings, storages);
            case Round.OfSearch search -> SearchPlan.join(machine, search, settings, storages);
        };
    }
}
