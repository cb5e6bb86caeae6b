package org.tailfold.files.format;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.tailfold.Axis;
import org.tailfold.Output;

/** The index values of an output's axis, which a file of named arrays holds beside it: {@code c_lag} for {@code c}. */
public record AxisValues(String name, Axis axis) {
    /** Those of every axis of the outputs, but for a find's, which only count. Refuses a name that is taken. */
    public static List<AxisValues> of(List<Output> outputs) throws FormatException {
        Set<String> taken = new HashSet<>(outputs.stream().map(Output::name).toList());
        List<AxisValues> all = new ArrayList<>();
        for (Output output : outputs) {
            if (!output.columns().isEmpty()) {
                continue;
            }
            for (Axis axis : output.axes()) {
                String name = output.name() + "_" + axis.name();
                if (!taken.add(name)) {
                    throw new FormatException("the values of " + output.name() + "'s axis " + axis.name()
                            + " are saved as " + name + ", but that name is taken; rename the output or the index");
                }
                all.add(new AxisValues(name, axis));
            }
        }
        return all;
    }
}
