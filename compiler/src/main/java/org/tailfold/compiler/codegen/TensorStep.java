package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Accumulation;

/**
 * Four terms of a register tile on tensor cores. A warp is 8 threads along the rows by 4 along the columns, and each
 * thread has neighbouring columns in pairs. So its points are those that {@link Statement.TensorProduct} gives it.
 */
record TensorStep(Code code, ThreadBinding binding, AxisSplit rows, AxisSplit columns, Target target) {
    static final int TERMS = 4;

    /**
     * @param runs for each point, with the columns fastest, and then for each fold
     * @param first the first term's place in the slab
     */
    void write(Accumulation folds, Function<Expr, SharedPanel> panelOf, List<Expr> runs, Expr copy, Expr first) {
        int height = rows.size(Level.REGISTERS);
        int width = columns.size(Level.REGISTERS);
        int count = folds.foldings().size();
        Expr term = first.plus(binding.member(columns));
        Expr inWarp = binding.member(rows).remainder(8);
        for (int number = 0; number < count; number++) {
            List<Expr> fragments = new ArrayList<>();
            SharedPanel ofRows = panelOf.apply(operand(folds.foldings().get(number), rows));
            SharedPanel ofColumns = panelOf.apply(operand(folds.foldings().get(number), columns));
            for (int row = 0; row < height; row++) {
                fragments.add(ofRows.at(copy, term, Map.of(rows, binding.inBlock(rows, row))));
            }
            for (int column = 0; column < width; column += 2) {
                fragments.add(ofColumns.at(copy, term, Map.of(columns, inWarp.plus(4L * column))));
            }
            List<Expr> held = code.let("fragment", WideLoads.gather(code, fragments, target));
            for (int column = 0; column < width; column += 2) {
                for (int row = 0; row < height; row += 2) {
                    int corner = (row * width + column) * count + number;
                    code.add(new Statement.TensorProduct(
                            Stream.of(0, 1, width, width + 1)
                                    .map(step -> runs.get(corner + step * count))
                                    .toList(),
                            List.of(held.get(row), held.get(row + 1), held.get(height + column / 2))));
                }
            }
        }
    }

    private static Expr operand(FoldNode fold, AxisSplit side) {
        Expr term = fold.terms().getFirst();
        return term.operand(term.operand(0).uses(side.axis().variable()) ? 0 : 1);
    }
}
