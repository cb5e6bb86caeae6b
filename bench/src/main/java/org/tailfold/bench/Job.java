package org.tailfold.bench;

import java.util.List;
import org.tailfold.Device;

/** A family of benchmarks. A new one is a class and its place in {@link #all}. */
interface Job {
    static List<Job> all() {
        return List.of(
                new SumJob(),
                new SweepJob(),
                new ColumnsJob(),
                new XcovJob(),
                new BealJob(),
                new ShapesJob(),
                new NeighboursJob(),
                new WindowsJob(),
                new FiltersJob(),
                new GroupsJob(),
                new EverydayJob(),
                new TilesJob(),
                new AppliedJob(),
                new PathsJob(),
                new SortsJob(),
                new GradientsJob(),
                new GuardedJob(),
                new StreamJob(),
                new ExactJob(),
                new FirstResultJob());
    }

    String name();

    /** Whether it runs when no job is named. */
    default boolean isDefault() {
        return true;
    }

    /** Their names begin with the job's and a slash. */
    List<Case> cases(Device device);
}
