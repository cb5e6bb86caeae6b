package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.agreement.GradientInputs.Table;
import org.tailfold.agreement.GradientLoops.Loop;
import org.tailfold.agreement.GradientLoops.Place;
import org.tailfold.agreement.GradientLoops.Site;

/** Random terms to differentiate. Each is a read, a call or in brackets, so that it can stand anywhere. */
final class GradientTerms {
    /** Of any real {@code #}, which each takes into the function's domain. */
    private static final List<String> UNARY = List.of(
            "(-#)",
            "(#^2)",
            "(#^2)",
            "(#^3)",
            "(#^1)",
            "(#^0)",
            "(0.3 * #)",
            "(# / 3)",
            "(1 - #)",
            "abs(#)",
            "sin(#)",
            "cos(#)",
            "tanh(#)",
            "atan(#)",
            "asinh(#)",
            "erf(#)",
            "sinc(#)",
            "erfc(sin(#))",
            "exp(sin(#))",
            "exp(-abs(#) / 8)",
            "expm1(atan(#))",
            "tan(sin(#))",
            "sinh(atan(#))",
            "cosh(atan(#))",
            "asin(0.9 * sin(#))",
            "acos(0.9 * cos(#))",
            "atanh(0.9 * sin(#))",
            "acosh(1.5 + abs(#))",
            "sqrt(0.5 + #^2)",
            "sqrt(abs(#))",
            "cbrt(#)",
            "log(abs(#))",
            "log(0.5 + #^2)",
            "log1p(abs(#))",
            "log2(1 + #^2)",
            "log10(2 + sin(#))",
            "(1 / #)",
            "((1 + #^2)^-1.5)",
            "((2 + sin(#))^-2)",
            "(2^sin(#))",
            "gamma(2 + sin(#))",
            "gamma(0.4 * sin(#) - 1.5)",
            "lgamma(0.5 + abs(#))",
            "digamma(0.5 + #^2)",
            "polygamma(1, 2 + sin(#))",
            "besselj(0, #)",
            "besselj(1, #)",
            "besselj(-3, #)",
            "(# % 0.75)",
            "max(#, 0)",
            "min(max(#, -0.5), 1)",
            "f64(#)");

    /** The other real is {@code @}. */
    private static final List<String> BINARY = List.of(
            "(# / (1.5 + @^2))",
            "(# / @)",
            "min(#, @)",
            "max(#, @)",
            "max(#, @, 0.25)",
            "hypot(#, @)",
            "atan2(#, @)",
            "((0.5 + abs(#))^sin(@))",
            "(# % (2 + sin(@)))",
            "(# * floor(@))",
            "(# + ceil(@))",
            "(# * round(@))",
            "(# * sign(@))",
            "(# * (@ // 0.5))",
            "(# * int(2 * sin(@)))");

    private static final List<String> COMPLEX = List.of(
            "(-#)",
            "conj(#)",
            "(#^2)",
            "(#^3)",
            "(#^-1)",
            "(1j * #)",
            "sqrt(#)",
            "log(#)",
            "exp(# / 8)",
            "sin(# / 8)",
            "cos(# / 8)",
            "(#^1.5)",
            "c128(#)");

    private static final List<String> WHOLE = List.of(
            "gcd(#, 6)",
            "lcm(#, 2) % 5",
            "isqrt(#)",
            "isprime(#)",
            "bitand(#, 3)",
            "bitor(#, 1) % 4",
            "bitxor(#, 1) % 3",
            "popcount(#)",
            "# % 3",
            "f64(rand(1, #))");

    /** What terms may read besides the inputs. */
    final List<Table> reals = new ArrayList<>();

    final List<Table> complexes = new ArrayList<>();
    /** Functions of two reals, and finds of two places. */
    final List<String> functions = new ArrayList<>();

    final List<String> finds = new ArrayList<>();
    /** Each writes a term that reads a definition just where that is sound. */
    final List<Function<Site, String>> guardedReads = new ArrayList<>();

    final List<String> scalars = new ArrayList<>();

    private final Draft draft;
    private final GradientInputs inputs;
    private final GradientLoops loops;

    GradientTerms(Draft draft, GradientInputs inputs, GradientLoops loops) {
        this.draft = draft;
        this.inputs = inputs;
        this.loops = loops;
        scalars.addAll(List.of(inputs.real, inputs.real, inputs.whole));
    }

    String real(Site site, int depth) {
        if (depth <= 0) {
            return leaf(site);
        }
        // Tiny and offset data should reach the reducers as they are.
        boolean isExtreme = inputs.data == GradientInputs.Data.TINY || inputs.data == GradientInputs.Data.OFFSET;
        return switch (isExtreme && draft.oneIn(2) ? 19 : draft.between(0, 19)) {
            case 0, 1, 2, 3 -> draft.pick(UNARY).replace("#", real(site, depth - 1));
            case 4, 5 -> filled(draft.pick(BINARY), real(site, depth - 1), real(site, depth - 2));
            case 6, 7, 8, 9 ->
                filled(
                        draft.pick("(# * @)", "(@ * #)", "(# + @)", "(@ - #)"),
                        real(site, depth - 1),
                        real(site, depth - 2));
            case 10 ->
                "where(" + test(site, depth - 2) + ", " + real(site, depth - 1) + ", " + real(site, depth - 2) + ")";
            case 11 -> filled(draft.pick("((@) * #)", "where(@, #, 0)"), real(site, depth - 1), test(site, depth - 2));
            case 12 -> guarded(site, depth);
            case 13 ->
                draft.pick("real(#)", "imag(#)", "abs(#)", "(abs(#)^2)", "angle(#)")
                        .replace("#", complex(site, depth));
            case 14 ->
                functions.isEmpty()
                        ? leaf(site)
                        : filled(draft.pick(functions) + "(#, @)", real(site, depth - 1), leaf(site));
            default -> site.budget() < 2 ? leaf(site) : reducer(site, depth - 1);
        };
    }

    private static String filled(String form, String first, String second) {
        return form.replace("#", first).replace("@", second);
    }

    String leaf(Site site) {
        if (!reals.isEmpty() && draft.oneIn(2)) {
            return read(draft.oneIn(2) ? reals.getLast() : draft.pick(reals), site);
        }
        if (!guardedReads.isEmpty() && draft.oneIn(3)) {
            return draft.pick(guardedReads).apply(site);
        }
        String place = loops.fitted(loops.place(site, 0), inputs.length).text();
        return switch (draft.between(0, 19)) {
            case 0, 1 -> draft.pick(scalars);
            case 2 -> "(0.125 * (" + draft.pick(WHOLE).replace("#", place) + "))";
            case 3 ->
                draft.precision == Precision.F32
                        ? draft.pick(
                                "randn(2, " + place + ")",
                                "f32(" + inputs.real + ")",
                                "imag(c64(" + loops.read(inputs.complex, site, true) + "))")
                        : "pi";
            case 4, 5, 6 -> read(draft.pick(inputs.taps, inputs.pair, inputs.counts, inputs.weights), site);
            default -> read(draft.pick(inputs.x, inputs.x, inputs.x, inputs.u, inputs.matrix), site);
        };
    }

    private String read(Table table, Site site) {
        if (table.axes().isEmpty() || !draft.oneIn(7)) {
            return loops.read(table, site, !draft.oneIn(200));
        }
        return filled(
                draft.pick("(# ?? @)", "(# ?? @)", "where(has(#), #^2, @)"),
                loops.read(table, site, false),
                draft.pick("0", "1.5", loops.read(inputs.taps, site, true)));
    }

    /** The side that is left out is NaN, infinite or an error. */
    private String guarded(Site site, int depth) {
        String other = real(site, depth - 1);
        return switch (draft.between(0, 2)) {
            case 0 ->
                filled(
                        draft.pick("where(isfinite(#), # * @, 0)", "where(isnan(#) or # == inf, 1, sin(#) * @)"),
                        loops.read(inputs.holes, site, true),
                        other);
            case 1 ->
                filled(
                        draft.pick(
                                "where(# > 0, sqrt(#) * @, 1)", "where(# <= 0, @, log(#))", "where(# != 0, @ / #, 0)"),
                        leaf(site),
                        other);
            default ->
                filled(
                        "where(# > 0, @ * (7 // #), 2)",
                        inputs.keys + "[" + loops.fitted(loops.place(site, 0), inputs.length) + "]",
                        other);
        };
    }

    private String test(Site site, int depth) {
        Place place = loops.place(site, 0);
        return switch (draft.between(0, depth > 0 ? 7 : 4)) {
            case 0, 1 -> real(site, depth) + draft.pick(" > ", " <= ", " >= ") + draft.pick("0", "0.5", leaf(site));
            case 2 -> place + draft.pick(" % 3 != 1", " > 1", " < 7", " != 2");
            case 3 -> place + draft.pick(" < ", " != ", " >= ", " == ") + loops.place(site, 1);
            case 4 ->
                inputs.keys + "[" + loops.fitted(place, inputs.length) + "]" + draft.pick(" != 1", " < 3", " == 2");
            case 5 -> "(" + test(site, depth - 1) + draft.pick(" and ", " or ") + test(site, depth - 1) + ")";
            case 6 -> "(not (" + test(site, depth - 1) + "))";
            default -> {
                Loop loop = loops.loop(site);
                yield loop.of(draft.pick("any", "all"), test(loop.inside(), 0));
            }
        };
    }

    private Loop loop(Site site, int depth) {
        Loop loop = loops.loop(site);
        if (!finds.isEmpty() && site.budget() > 4 * inputs.length && draft.oneIn(2)) {
            String hits = draft.pick(finds);
            String row = draft.name("r");
            Place[] columns = IntStream.range(0, 2)
                    .mapToObj(column -> new Place(hits + "[" + row + ", " + column + "]", 0, inputs.length - 1))
                    .toArray(Place[]::new);
            loop = new Loop(
                    row + " in 0..<len(" + hits + ")",
                    "",
                    site.within(4 * inputs.length, columns),
                    0,
                    Optional.empty());
        }
        return draft.oneIn(5) ? loop.passing(test(loop.inside(), depth - 1)) : loop;
    }

    /** A reducer that has a value only for some terms is mostly left out where it has too few. */
    private String withTerms(int needed, Loop loop, String reducer) {
        return loop.fewest() >= needed || draft.oneIn(12)
                ? reducer
                : "where(" + loop.of("count", "true") + " >= " + needed + ", " + reducer + ", 0.5)";
    }

    String reducer(Site site, int depth) {
        Loop loop = loop(site, depth);
        Site inside = loop.inside();
        String x = real(inside, draft.between(0, depth));
        if (draft.oneIn(12)) {
            String hole = loops.read(inputs.holes, inside, true);
            loop = loop.passing("isfinite(" + hole + ")");
            x = "(" + x + " + " + hole + ")";
        }
        int rank = draft.between(0, 2);
        return switch (draft.between(0, 19)) {
            case 0, 1 -> withTerms(1, loop, loop.of(draft.pick("min", "max"), x));
            case 2 -> withTerms(1, loop, loop.of("logsumexp", x));
            case 3 -> loop.of("prod", draft.oneIn(2) ? x : "(1 + sin(" + x + ") / 4)");
            case 4, 5 -> withTerms(1, loop, loop.of("mean", weighted(inside, x)));
            case 6, 7 -> withTerms(2, loop, loop.of(draft.pick("var", "std"), weighted(inside, x)));
            case 8, 9 ->
                withTerms(3, loop, loop.of(draft.pick("cov", "corr"), weighted(inside, x, real(inside, depth - 1))));
            case 10 ->
                withTerms(
                        1,
                        loop,
                        draft.oneIn(2)
                                ? loop.of("median", x)
                                : loop.of("quantile", x, draft.pick("0.25", "0.3", "0", "1", inputs.real)));
            case 11 ->
                withTerms(
                        rank + 1,
                        loop,
                        loop.of(
                                draft.pick("smallest", "largest"),
                                x,
                                loops.fitted(loops.place(site, 0), rank + 1).text()));
            case 12 -> {
                Optional<Place> only = loop.only();
                if (only.isEmpty()) {
                    yield "(" + loop.of("count", x + " > 0") + " * " + leaf(site) + ")";
                }
                String chosen = draft.oneIn(2)
                        ? loop.of(draft.pick("argmin", "argmax"), x)
                        : loop.of(draft.pick("argsmallest", "arglargest"), x, Integer.toString(rank));
                yield withTerms(
                        rank + 1,
                        loop,
                        inputs.x.name() + "["
                                + loops.fitted(
                                        new Place(
                                                chosen,
                                                only.get().low(),
                                                only.get().high()),
                                        inputs.length) + "]");
            }
            default -> loop.of("sum", x);
        };
    }

    private String[] weighted(Site site, String... bodies) {
        if (!draft.oneIn(3)) {
            return bodies;
        }
        String weight = draft.oneIn(3)
                ? "(1.5 + sin(" + leaf(site) + "))"
                : loops.read(draft.pick(inputs.weights, inputs.weights, inputs.counts), site, true);
        return Stream.concat(Stream.of(bodies), Stream.of(weight)).toArray(String[]::new);
    }

    String complex(Site site, int depth) {
        if (depth <= 0) {
            return !complexes.isEmpty() && !draft.oneIn(3)
                    ? read(draft.pick(complexes), site)
                    : draft.oneIn(2)
                            ? read(inputs.complex, site)
                            : filled(draft.pick("complex(#, @)", "(# * exp(1j * @))"), leaf(site), leaf(site));
        }
        return switch (draft.between(0, site.budget() < 2 ? 5 : 8)) {
            case 0, 1 -> draft.pick(COMPLEX).replace("#", complex(site, depth - 1));
            case 2, 3 ->
                filled(
                        draft.pick("(# * @)", "(# + @)", "(# - @)", "(# / @)", "(#^(@ / 4))"),
                        complex(site, depth - 1),
                        complex(site, depth - 2));
            case 4 ->
                filled(
                        draft.pick("(# * @)", "(# + @)", "(# * exp(1j * @))"),
                        complex(site, depth - 2),
                        real(site, depth - 1));
            case 5 -> "where(" + test(site, depth - 2) + ", " + complex(site, depth - 1) + ", " + leaf(site) + ")";
            default -> {
                Loop loop = loop(site, depth - 1);
                String z = complex(loop.inside(), depth - 2);
                yield switch (draft.between(0, 5)) {
                    case 0 -> loop.of("prod", draft.oneIn(2) ? z : "(1 + " + z + " / 8)");
                    case 1 -> withTerms(2, loop, loop.of(draft.pick("mean", "var", "std"), weighted(loop.inside(), z)));
                    case 2 ->
                        withTerms(
                                3,
                                loop,
                                loop.of(
                                        draft.pick("cov", "corr"),
                                        weighted(loop.inside(), z, complex(loop.inside(), 0))));
                    default -> loop.of("sum", z);
                };
            }
        };
    }
}
