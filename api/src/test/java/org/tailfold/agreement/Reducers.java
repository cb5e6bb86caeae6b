package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Makes up reducers, with the error bounds that the contract gives them. */
final class Reducers {
    private final Draft draft;
    private final Precision precision;
    private final Expressions expressions;
    private final Reads reads;
    private final Indices indices;

    /**
     * What stands around a reducer's bodies.
     *
     * @param weight empty, or a comma and a last body
     * @param isCounted the test that a term's weight is not 0
     */
    private record Head(List<Index> own, String filter, Scope inner, String weight, String isCounted) {
        Head(List<Index> own, String filter, Scope inner) {
            this(own, filter, inner, "", "true");
        }

        double mostTerms() {
            return own.stream().mapToDouble(index -> (double) index.count).reduce(1, (a, b) -> a * b);
        }

        boolean surelyHasTerms(int count) {
            return filter.isEmpty()
                    && isCounted.equals("true")
                    && own.stream().allMatch(index -> index.range != null)
                    && mostTerms() >= count;
        }

        String call(String reducer, Object body) {
            return reducer
                    + own.stream()
                            .map(Index::shortestDeclaration)
                            .collect(Collectors.joining(", ", "(", filter + ": " + body + weight + ")"));
        }

        /** Gives 0 where the reducer has too few terms. */
        Piece guarded(Piece reduced, int fewestTerms) {
            if (surelyHasTerms(fewestTerms)) {
                return reduced;
            }
            String count = own.stream()
                    .map(Index::declaration)
                    .collect(Collectors.joining(", ", "count(", filter + ": " + isCounted + ")"));
            return Piece.either(
                    "where(" + count + " >= " + fewestTerms + ", " + reduced + ", 0)", reduced, Piece.integer(0));
        }
    }

    Reducers(Draft draft, Expressions expressions, Reads reads, Indices indices) {
        this.draft = draft;
        this.precision = draft.precision;
        this.expressions = expressions;
        this.reads = reads;
        this.indices = indices;
    }

    Piece test(Scope scope) {
        Head head = head(scope, 2);
        return Piece.test(head.call(draft.pick("any", "all"), expressions.test(head.inner())));
    }

    Piece integer(Scope scope) {
        int choice = draft.between(0, 9);
        Head head = head(scope, choice <= 1 ? 1 : 2);
        Scope inner = head.inner();
        double terms = head.mostTerms();
        return switch (choice) {
            case 0, 1 -> {
                Piece body = draft.oneIn(3) ? expressions.integer(inner) : expressions.exactReal(inner);
                int rank = rank(head);
                Piece place = head.own().getFirst().value;
                yield choice == 0 || draft.oneIn(2)
                        ? head.guarded(place.named(head.call(draft.pick("argmin", "argmax"), body)), 1)
                        : head.guarded(
                                place.named(head.call(draft.pick("argsmallest", "arglargest"), body + ", " + rank)),
                                rank + 1);
            }
            case 2, 3 ->
                Piece.integer(head.call(draft.pick("count", "count", "sum"), expressions.test(inner)), 0, terms);
            case 4 -> {
                Piece body = expressions.integer(inner);
                yield head.guarded(body.named(head.call(draft.pick("min", "max"), body)), 1);
            }
            case 9 -> ranked(head, draft.pick("smallest", "largest"), expressions.integer(inner));
            case 5 -> {
                int factor = terms <= 33 ? -2 : -1;
                double size = Math.pow(-factor, terms);
                yield Piece.integer(
                        head.call("prod", "where(" + expressions.test(inner) + ", " + factor + ", 1)"), -size, size);
            }
            default -> sum(head, expressions.integer(inner), 0);
        };
    }

    Piece real(Scope scope, boolean mustBeFinite) {
        String name = draft.pick(
                "sum",
                "sum",
                "sum",
                "sum",
                "prod",
                "min",
                "max",
                "mean",
                "mean",
                "var",
                "std",
                "cov",
                "corr",
                "logsumexp",
                draft.pick("median", "quantile"),
                draft.pick("smallest", "largest"));
        boolean isWeighted = List.of("mean", "var", "std", "cov", "corr").contains(name) && draft.oneIn(3);
        Head head = isWeighted ? weighted(head(scope, 2)) : head(scope, 2);
        Piece x = name.equals("corr") ? expressions.exactReal(head.inner()) : expressions.real(head.inner());
        return switch (name) {
            case "sum" -> sum(head, x, precision.sum);
            case "prod" -> product(head, x);
            case "smallest", "largest" -> ranked(head, name, x);
            case "corr" -> correlation(head, x, mustBeFinite);
            case "var", "std", "cov" -> mustBeFinite ? head.guarded(moment(name, head, x), 2) : moment(name, head, x);
            default -> mustBeFinite ? head.guarded(average(name, head, x), 1) : average(name, head, x);
        };
    }

    private static Piece sum(Head head, Piece x, double relativeError) {
        double terms = head.mostTerms();
        return new Piece(
                head.call("sum", x),
                x.kind(),
                Math.min(0, terms * x.low()),
                Math.max(0, terms * x.high()),
                terms * x.size(),
                terms * (x.error() + relativeError * x.size()));
    }

    /** With n factors within 1/(2n) of 1, the product lies between 1/2 and 2. */
    private Piece product(Head head, Piece x) {
        double reach = 0.5 / Math.max(1, head.mostTerms());
        Piece factor = new Smooth(draft).fit(x, 1 - reach, 1 + reach);
        double error = 2 * head.mostTerms() * (factor.error() + 2 * precision.rounding);
        return Piece.exact(head.call("prod", factor), Piece.Kind.REAL, 0.5, 2).withError(error);
    }

    /** The reducers whose value lies among their terms, or just above. */
    private Piece average(String name, Head head, Piece x) {
        String text = head.call(name, name.equals("quantile") ? x + ", " + draft.between(0, 10) / 10.0 : x);
        if (name.equals("logsumexp")) {
            Piece range = Piece.exact(text, Piece.Kind.REAL, x.low(), x.high() + Math.log1p(head.mostTerms()));
            double functions = precision.relativeError("exp") + precision.relativeError("log") * range.size();
            return range.withError(x.error() + precision.sum + functions + 2 * precision.rounding * x.size());
        }
        double own = name.equals("mean") ? (precision.sum + 2 * precision.rounding) * x.size() : 0;
        double between = List.of("median", "quantile").contains(name) ? 4 * precision.rounding * x.size() : 0;
        return x.named(text).withError(x.error() + own + between);
    }

    private Piece ranked(Head head, String name, Piece x) {
        int rank = rank(head);
        return head.guarded(x.named(head.call(name, x + ", " + rank)), rank + 1);
    }

    private int rank(Head head) {
        return draft.between(0, (int) Math.min(head.mostTerms(), draft.pick(3, 40)));
    }

    /** A standard deviation is at most its values' width over √2, and errors of e move it by at most e√2. */
    private Piece moment(String name, Head head, Piece x) {
        Piece y = name.equals("cov") ? expressions.real(head.inner()) : x;
        String text = head.call(name, name.equals("cov") ? x + ", " + y : x);
        double spreadX = x.width() / Math.sqrt(2) + Math.sqrt(2) * x.error();
        double spreadY = y.width() / Math.sqrt(2) + Math.sqrt(2) * y.error();
        if (name.equals("std")) {
            return Piece.exact(text, Piece.Kind.REAL, 0, spreadX)
                    .withError(Math.sqrt(2) * x.error() + precision.moment * spreadX);
        }
        double size = spreadX * spreadY;
        double carried = Math.sqrt(2) * (x.error() * spreadY + y.error() * spreadX);
        return Piece.exact(text, Piece.Kind.REAL, -size, size).withError(carried + precision.moment * size);
    }

    /** Only exact terms will do: the slightest noise on a constant would turn NaN into a number. */
    private Piece correlation(Head head, Piece x, boolean mustBeFinite) {
        String text = head.call("corr", x + ", " + expressions.exactReal(head.inner()));
        String finite = "where(isnan(" + text + "), 0, " + text + ")";
        return Piece.exact(mustBeFinite ? finite : text, Piece.Kind.REAL, -1, 1).withError(2 * precision.moment);
    }

    /** Weights with no error of their own leave every bound as it is without them. */
    private Head weighted(Head head) {
        Scope inner = head.inner().deeper();
        String weight = "max(abs(" + expressions.exactReal(inner) + "), 0.125)";
        String isCounted = draft.oneIn(3) ? expressions.test(inner).text() : "true";
        String body = isCounted.equals("true") ? weight : "where(" + isCounted + ", " + weight + ", 0)";
        return new Head(head.own(), head.filter(), head.inner(), ", " + body, isCounted);
    }

    private Head head(Scope scope, int mostIndices) {
        List<Index> own = new ArrayList<>();
        Scope inner = scope;
        do {
            own.add(indices.any(inner));
            inner = inner.with(own.getLast());
        } while (own.size() < mostIndices && draft.oneIn(4));
        String filter = "";
        if (!scope.indices().isEmpty() && draft.oneIn(10)) {
            Index group = draft.pick(scope.indices());
            filter = " if " + reads.key(own.getLast(), Math.max(1, group.count)) + " == " + group.value;
        } else if (draft.oneIn(4)) {
            filter = " if " + expressions.test(inner.deeper());
        }
        return new Head(own, filter, inner);
    }
}
