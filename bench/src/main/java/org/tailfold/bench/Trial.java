package org.tailfold.bench;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.tailfold.Results;
import org.tailfold.Tensor;

/**
 * A formula with its inputs, ready to be checked and timed.
 *
 * @param rotation the bindings that timed runs cycle through
 * @param outputs where results go; the others are row-major
 * @param terms how many terms the formula's reducers take in, as it is written
 * @param judge compares the results of the first bindings with the host's arithmetic
 */
record Trial(
        String formula,
        List<Map<String, ?>> rotation,
        Map<String, Tensor> outputs,
        double terms,
        BiConsumer<Results, Check> judge) {
    Trial(String formula, List<Map<String, ?>> rotation, double terms, BiConsumer<Results, Check> judge) {
        this(formula, rotation, Map.of(), terms, judge);
    }

    Trial(String formula, Map<String, ?> bindings, double terms, BiConsumer<Results, Check> judge) {
        this(formula, List.of(bindings), terms, judge);
    }
}
