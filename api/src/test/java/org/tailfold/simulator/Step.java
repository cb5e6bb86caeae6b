package org.tailfold.simulator;

import java.util.List;

/** A piece of a kernel, which all the threads that reach it do before any does the next. */
interface Step {
    void run(Group group, Threads threads);

    static Step sequence(List<Step> list) {
        Step[] steps = list.toArray(Step[]::new);
        return (group, threads) -> {
            for (Step step : steps) {
                step.run(group, threads);
            }
        };
    }
}
