package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;

/**
 * Rewrites f64 sums whose terms have two products, as complex ones do, as sums of twice as many terms with one each. The
 * two take turns, so they cancel as they would within a term, which they would not in two sums.
 */
final class ProductsInTurn {
    private ProductsInTurn() {}

    /** The same contraction where any of its folds has another form. */
    static Contraction of(Contraction contraction) {
        Accumulation folds = contraction.folds();
        if (!folds.count().isKnown()
                || !folds.foldings().stream()
                        .allMatch(fold -> products(contraction, fold).size() == 2)) {
            return contraction;
        }
        Stage stage = contraction.stage();
        Expr count = folds.count().times(2);
        Expr index = stage.graph().index(folds.variable().name(), count);
        Stage doubled = stage.replacing(
                folds.resultsBy(fold -> inTurn(contraction, fold, index, count).results()));
        return contraction.in(contraction.isReducedAgain() ? doubled : doubled.over(stage.axes(), index));
    }

    private static FoldNode inTurn(Contraction contraction, FoldNode fold, Expr index, Expr count) {
        List<Product> both = products(contraction, fold);
        Expr isFirst = index.and(1).equalTo(0);
        Expr ofRow = isFirst.select(both.getFirst().ofRow, both.getLast().ofRow);
        Expr ofColumn = isFirst.select(both.getFirst().ofColumn, both.getLast().ofColumn);
        return fold.withInputs(List.of(fold.filter(), ofRow.times(ofColumn))).over(index, count, index.over(2));
    }

    private record Product(Expr ofRow, Expr ofColumn) {}

    private static List<Product> products(Contraction contraction, FoldNode fold) {
        if (!Partial.whole(fold.reducer()).equals(new RealSum(Type.F64))) {
            return List.of();
        }
        Expr term = fold.terms().getFirst();
        if (!term.is(Op.SUBTRACT) && !term.is(Op.FMA)) {
            return List.of();
        }
        Expr first = term.is(Op.FMA) ? term.operand(0).times(term.operand(1)) : term.operand(0);
        return Stream.concat(
                        product(contraction, first).stream(),
                        product(contraction, term.operands().getLast())
                                .map(second ->
                                        term.is(Op.FMA) ? second : new Product(second.ofRow.negate(), second.ofColumn))
                                .stream())
                .toList();
    }

    private static Optional<Product> product(Contraction contraction, Expr term) {
        if (!term.is(Op.MULTIPLY)
                || !contraction.usesBoth(term)
                || term.operands().stream().anyMatch(contraction::usesBoth)) {
            return Optional.empty();
        }
        int rowSide = term.operand(0).uses(contraction.rows().variable()) ? 0 : 1;
        return Optional.of(new Product(term.operand(rowSide), term.operand(1 - rowSide)));
    }
}
