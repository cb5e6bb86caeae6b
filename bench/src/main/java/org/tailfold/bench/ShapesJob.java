package org.tailfold.bench;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.Device;

/** Sums along each axis of very wide, very tall and odd matrices, in each storage order. */
final class ShapesJob implements Job {
    private static final long[][] SHAPES = {{3, 200_000_000}, {200_000_000, 3}, {401, 389_475}, {100, 5_000_000}};

    @Override
    public String name() {
        return "shapes";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        List<Case> cases = new ArrayList<>();
        for (long[] shape : SHAPES) {
            long rows = shape[0];
            long columns = shape[1];
            String prefix = "shapes/" + rows + "x" + columns;
            for (int axis : List.of(0, 1)) {
                cases.add(new Case(
                        prefix + "/row-major/axis" + axis,
                        in -> ColumnsJob.sumOver(axis, in.uniform(in.scaled(rows), in.scaled(columns)))));
                cases.add(new Case(
                        prefix + "/col-major/axis" + axis,
                        in -> ColumnsJob.sumOver(axis, in.columnMajor(in.scaled(rows), in.scaled(columns)))));
            }
        }
        return cases;
    }
}
