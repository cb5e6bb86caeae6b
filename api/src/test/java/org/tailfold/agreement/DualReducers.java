package org.tailfold.agreement;

import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** The reducers of {@link Dual} numbers, by their definitions. */
final class DualReducers {
    private final Term.Reduce reduce;
    private final Doubts doubts;
    private final List<Row> rows;

    /** One term: the value of the last index, and the bodies. */
    record Row(long index, List<Dual> bodies) {
        Dual x() {
            return bodies.getFirst();
        }
    }

    DualReducers(Term.Reduce reduce, List<Row> rows, Doubts doubts) {
        this.reduce = reduce;
        this.doubts = doubts;
        // A term of weight 0 that is a number would count with a little more.
        this.rows = rows.stream()
                .filter(row -> !doubts.isZero(weight(row).rough())
                        || row.bodies().stream().allMatch(body -> Double.isFinite(body.value())))
                .toList();
    }

    /** @param wanted the rank or the share, if it takes one */
    Dual result(Dual wanted) {
        return switch (reduce.reduction()) {
            case SUM, COUNT -> sum(Row::x);
            case ANY -> Dual.of(rows.stream().anyMatch(row -> row.x().isTrue()));
            case ALL -> Dual.of(rows.stream().allMatch(row -> row.x().isTrue()));
            case PROD ->
                rows.stream().map(row -> row.x().times(cancelled(row.x()))).reduce(Dual.ONE, Dual::times);
            case PROD_REAL, PROD_IMAG -> complexProduct();
            case LOGSUMEXP -> {
                Dual top = Dual.of(
                        rows.stream().mapToDouble(row -> row.x().value()).max().orElse(0));
                yield sum(row -> row.x().minus(top).plus(slip(top)).exp()).log().plus(top);
            }
            case MEAN -> rows.isEmpty() ? Dual.NAN : shift(0).plus(pivot(0));
            case VAR -> covariance(0, 0);
            case COV -> covariance(0, 1);
            case STD ->
                isConstant(0) ? covariance(0, 0).tip() : covariance(0, 0).sqrt();
            case CORR ->
                isConstant(0) || isConstant(1)
                        ? Dual.NAN
                        : covariance(0, 1)
                                .over(covariance(0, 0).sqrt())
                                .over(covariance(1, 1).sqrt());
            case MIN, MAX ->
                rows.isEmpty() && reduce.type().isReal()
                        ? Dual.of(
                                reduce.reduction() == Reduction.MIN
                                        ? Double.POSITIVE_INFINITY
                                        : Double.NEGATIVE_INFINITY)
                        : best().x();
            case ARGMIN, ARGMAX -> Dual.of((double) best().index());
            case SMALLEST, LARGEST -> ranked((int) wanted.value()).x();
            case ARGSMALLEST, ARGLARGEST ->
                Dual.of((double) ranked((int) wanted.value()).index());
            case MEDIAN -> quantile(Dual.of(0.5));
            case QUANTILE -> quantile(wanted);
        };
    }

    private Dual sum(Function<Row, Dual> term) {
        return rows.stream().map(term).reduce(Dual.ZERO, Dual::plus);
    }

    /** A 1 with the errors of dividing by a term, which is how a product of all the others may be found. */
    private static Dual cancelled(Dual x) {
        return x.isTrue() && Double.isFinite(x.value()) ? x.over(x).with(Rough.exact(1)) : Dual.ONE;
    }

    private Dual complexProduct() {
        Dual re = Dual.ONE;
        Dual im = Dual.ZERO;
        for (Row row : rows) {
            Dual y = row.bodies().getLast();
            Dual one = cancelled(row.x().times(row.x()).plus(y.times(y)));
            Dual next = re.times(row.x()).minus(im.times(y));
            im = re.times(y).plus(im.times(row.x())).times(one);
            re = next.times(one);
        }
        return reduce.reduction() == Reduction.PROD_REAL ? re : im;
    }

    private Dual weight(Row row) {
        Dual weight = reduce.isWeighted() ? row.bodies().getLast() : Dual.ONE;
        return weight.value() < 0 ? Dual.NAN : weight;
    }

    /** Values are measured from one of them, so that an offset costs no digits. */
    private Dual pivot(int body) {
        return Dual.of(rows.getFirst().bodies().get(body).value());
    }

    /** A 0 with the error of a mean or a total that is rounded to f64. */
    private Dual slip(Dual size) {
        return Dual.of(new Rough(0, Math.abs(size.value()) * (reduce.type() == Type.F32 ? 1e-9 : 1e-2)));
    }

    /** The mean, from the pivot. */
    private Dual shift(int body) {
        return sum(row -> weight(row)
                        .times(row.bodies().get(body).minus(pivot(body)).plus(slip(pivot(body)))))
                .over(sum(this::weight));
    }

    private Dual covariance(int x, int y) {
        if (rows.stream().filter(row -> weight(row).isTrue()).count() < 2) {
            return Dual.NAN;
        }
        Dual xShift = shift(x);
        Dual yShift = shift(y);
        Dual total = sum(this::weight);
        Dual products = sum(row -> {
            Dual dx = row.bodies().get(x).minus(pivot(x));
            Dual dy = row.bodies().get(y).minus(pivot(y));
            return weight(row)
                    .times(dx.minus(xShift)
                            .times(dy.minus(yShift))
                            .plus(dx.times(slip(pivot(y))))
                            .plus(dy.times(slip(pivot(x)))));
        });
        return products.over(
                total.minus(sum(row -> weight(row).times(weight(row))).over(total)));
    }

    private boolean isConstant(int body) {
        List<Rough> values = rows.stream()
                .filter(row -> weight(row).isTrue())
                .map(row -> row.bodies().get(body).rough())
                .sorted(Comparator.comparingDouble(Rough::value))
                .toList();
        return values.size() > 1
                && doubts.isZero(new Rough(
                        values.getLast().value() - values.getFirst().value(),
                        values.getLast().error() + values.getFirst().error()));
    }

    private Optional<Row> firstNan() {
        return rows.stream().filter(row -> Double.isNaN(row.x().value())).findFirst();
    }

    private Row best() {
        return firstNan().orElseGet(() -> ranked(0));
    }

    private Row ranked(int rank) {
        if (rank < 0 || rank >= rows.size()) {
            throw Faults.noSuchRank(reduce, rank);
        }
        int sign = EnumSet.of(Reduction.MAX, Reduction.ARGMAX, Reduction.LARGEST, Reduction.ARGLARGEST)
                        .contains(reduce.reduction())
                ? -1
                : 1;
        Row chosen = rows.stream()
                .sorted(Comparator.comparingDouble(row -> sign * row.x().value() + 0.0))
                .toList()
                .get(rank);
        rows.forEach(row -> doubts.noteOrderOf(row.x().rough(), chosen.x().rough()));
        return chosen;
    }

    private Dual quantile(Dual share) {
        if (!(share.value() >= 0 && share.value() <= 1)) {
            throw Faults.notAShare(reduce);
        }
        if (rows.isEmpty() || firstNan().isPresent()) {
            return Dual.NAN;
        }
        Dual position = share.times(Dual.of(rows.size() - 1));
        int low = (int) position.value();
        if (share.varies() && rows.size() > 1) {
            // At a rank itself there is a kink.
            doubts.noteIf(doubts.stepOf(position.rough(), Math::floor) == position.value());
        }
        Dual part = position.minus(Dual.of(low));
        Dual below = ranked(low).x();
        return part.value() == 0 && (part.rough().error() == 0 || low == rows.size() - 1)
                ? below
                : below.plus(ranked(low + 1).x().minus(below).times(part));
    }
}
