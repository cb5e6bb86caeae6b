package org.tailfold.compiler.syntax;

import static java.util.Map.entry;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.error.Spelling;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.syntax.Expression.Loop;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;

/** Looks up the name before a bracket, and checks that what follows suits it. */
final class Calls {
    private static final String FIND = "find";
    private static final Map<String, Builtin> FUNCTIONS = new LinkedHashMap<>();
    private static final Map<String, Reduction> REDUCERS = new LinkedHashMap<>();

    /** Other languages' names for the same things, which no slip of the hand explains. */
    private static final Map<String, String> FOREIGN_NAMES = Map.ofEntries(
            entry("ln", "log(x)"),
            entry("pow", "x^y"),
            entry("power", "x^y"),
            entry("mod", "x % y"),
            entry("length", "len(x), the length of the first axis"),
            entry("size", "len(x) or len(M, 1), the length of one axis, counting axes from 0"),
            entry("float", "f64(x)"),
            entry("double", "f64(x)"),
            entry("fabs", "abs(x)"),
            entry("arcsin", "asin(x)"),
            entry("arccos", "acos(x)"),
            entry("arctan", "atan(x)"),
            entry("arctan2", "atan2(y, x)"),
            entry("avg", "mean(i: x[i])"),
            entry("sort", "s[r in 0..<len(x)] = smallest(i: x[i], r)"),
            entry("argsort", "s[r in 0..<len(x)] = argsmallest(i: x[i], r)"),
            entry("percentile", "quantile(i: x[i], p / 100)"),
            entry("cumsum", "sum(k in 0..t: x[k])"));

    static {
        for (Builtin builtin : Builtin.values()) {
            if (builtin.isFunction()) {
                FUNCTIONS.put(builtin.spelling(), builtin);
            }
        }
        for (Reduction reduction : Reduction.values()) {
            if (reduction.isWritten()) {
                REDUCERS.put(reduction.spelling(), reduction);
            }
        }
    }

    private Calls() {}

    /** The formula's own functions serve for a hint. */
    static Expression function(Name name, List<Expression> arguments, Set<String> own, Span span) {
        if (name.text().equals("has")) {
            requireArguments(name, arguments, 1, 1);
            if (arguments.getFirst() instanceof Subscript read) {
                return new Expression.Has(read, span);
            }
            throw problem(
                    "has takes an array with subscripts", arguments.getFirst().span(), "write has(x[j])");
        }
        if (name.text().equals("len")) {
            requireArguments(name, arguments, 1, 2);
            if (arguments.getFirst() instanceof Name array) {
                return new Expression.Length(array, arguments.stream().skip(1).findFirst(), span);
            }
            throw problem("len takes an array's name", arguments.getFirst().span(), "write len(x), or len(M, 1)");
        }
        Builtin function = FUNCTIONS.get(name.text());
        if (function == null) {
            throw notAFunction(name, own);
        }
        requireArguments(name, arguments, function.fewestArguments(), function.mostArguments());
        if (function == Builtin.GRAD
                && !(arguments.getLast() instanceof Name || arguments.getLast() instanceof Subscript)) {
            throw problem(
                    "grad differentiates by an element of an input, or by a scalar",
                    arguments.getLast().span(),
                    "write grad(e, x[i]) or grad(e, s)");
        }
        return new Expression.Call(function, List.copyOf(arguments), span);
    }

    static Expression reducer(Name name, Loop loop, Span span) {
        if (name.text().equals(FIND)) {
            requireBodies(name, loop, 1, false);
            return new Expression.Find(loop, span);
        }
        Reduction reduction = REDUCERS.get(name.text());
        if (reduction == null) {
            String message = FUNCTIONS.containsKey(name.text())
                    ? name.text() + " is a function, not a reducer"
                    : "unknown reducer " + name.text();
            String all = "the reducers are " + String.join(", ", reducerNames());
            throw problem(message, name.span(), suggestion(name, reducerNames()).orElse(all));
        }
        requireBodies(name, loop, reduction.bodyCount(), reduction.takesWeight());
        if (reduction.takesOneIndex() && loop.indices().size() > 1) {
            throw problem(
                    name.text() + " takes one index only",
                    loop.indices().get(1).name().span(),
                    null);
        }
        return new Expression.Reducer(reduction, loop, span);
    }

    private static Problem notAFunction(Name name, Set<String> own) {
        if (reducerNames().contains(name.text())) {
            return problem(name.text() + " is a reducer, and needs an index", name.span(), reducerExample(name));
        }
        Set<String> known = new LinkedHashSet<>(FUNCTIONS.keySet());
        known.addAll(List.of("has", "len"));
        known.addAll(reducerNames());
        known.addAll(own);
        String otherwise = "the functions and reducers are " + String.join(", ", known)
                + ". Define another as let " + name.text()
                + "(x) = ..., or read an array, which counts from 0, with square brackets: "
                + name.text() + "[i]";
        return problem(
                "unknown function " + name.text(),
                name.span(),
                suggestion(name, known).orElse(otherwise));
    }

    private static Optional<String> suggestion(Name name, Collection<String> known) {
        return Optional.ofNullable(FOREIGN_NAMES.get(name.text()))
                .or(() -> Spelling.mistyped(name.text(), known))
                .map(meant -> "did you mean " + meant + "?");
    }

    private static List<String> reducerNames() {
        List<String> names = new ArrayList<>(REDUCERS.keySet());
        names.add(FIND);
        return names;
    }

    private static String reducerExample(Name name) {
        Reduction reduction = REDUCERS.get(name.text());
        String second = reduction == null || reduction.bodyCount() == 1
                ? ""
                : !reduction.takesRank() ? ", y[i]" : reduction == Reduction.QUANTILE ? ", 0.9" : ", rank";
        return "as a reducer: " + name.text() + "(i: x[i]" + second + ")";
    }

    static void requireArguments(Name name, List<Expression> arguments, int fewest, int most) {
        if (arguments.size() >= fewest && arguments.size() <= most) {
            return;
        }
        String count = fewest + (most == fewest ? "" : " or " + (most == fewest + 1 ? most : "more"));
        throw problem(
                name.text() + " takes " + count + (most == 1 ? " argument" : " arguments") + ", not "
                        + arguments.size(),
                name.span(),
                REDUCERS.containsKey(name.text()) ? reducerExample(name) : null);
    }

    private static void requireBodies(Name name, Loop loop, int count, boolean takesWeight) {
        if (loop.bodies().size() != count && !(takesWeight && loop.bodies().size() == count + 1)) {
            String expected = count == 1 ? "one expression" : "two expressions";
            throw problem(
                    name.text() + " takes " + expected + " after the colon, not "
                            + loop.bodies().size(),
                    name.span(),
                    takesWeight ? "a weight may follow" : count > 1 ? reducerExample(name) : null);
        }
    }

    private static Problem problem(String message, Span span, @Nullable String hint) {
        return new Problem(Problem.Kind.FORMULA, message, span, hint);
    }
}
