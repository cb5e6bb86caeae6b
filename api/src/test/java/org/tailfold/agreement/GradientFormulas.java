package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.tailfold.agreement.GradientExample.Spelling;
import org.tailfold.agreement.GradientExample.Variable;
import org.tailfold.agreement.GradientInputs.Axis;
import org.tailfold.agreement.GradientInputs.Table;
import org.tailfold.agreement.GradientLoops.Place;
import org.tailfold.agreement.GradientLoops.Site;

/** Writes a random {@link GradientExample}: some statements, a term that reads them, and what to differentiate by. */
final class GradientFormulas {
    /** How the name of a complex recurrence starts. */
    static final String COMPLEX_SERIES = "wave";

    /** From here on, vectors are long enough for more of the schedules, and too long for the interpreter. */
    static final int FIRST_LONG_SEED = 1_000_000;

    private final Draft draft;
    private final boolean isSecond;
    private final GradientInputs inputs;
    private final GradientLoops loops;
    private final GradientTerms terms;
    /** By the names that they define. */
    private final SequencedMap<String, String> statements = new LinkedHashMap<>();

    /** A statement's indices. */
    private record Box(List<Axis> axes, List<String> declarations, Site site) {}

    private GradientFormulas(long seed) {
        draft = new Draft(seed);
        isSecond = draft.oneIn(5);
        inputs = new GradientInputs(
                draft,
                (int) seed >= FIRST_LONG_SEED
                        ? draft.pick(130, isSecond ? 70 : 300)
                        : isSecond ? draft.pick(6, 9, 24) : draft.pick(7, 12, 24, 24, 30, 41, 41, 70));
        loops = new GradientLoops(draft, inputs);
        terms = new GradientTerms(draft, inputs, loops);
    }

    /** The same seed gives the same example on every machine. */
    static GradientExample of(long seed) {
        return new GradientFormulas(seed).example();
    }

    private GradientExample example() {
        for (int count = draft.between(0, isSecond ? 2 : 3); count > 0; count--) {
            switch (draft.between(0, 11)) {
                case 0, 1, 2 -> recurrence();
                case 3 -> partlySound();
                case 4 -> function();
                case 5 -> findOrParam();
                default -> let();
            }
        }
        Box box = box(draft.pick(0, 0, 0, 0, 0, 1, 1, isSecond ? 0 : 2));
        String term = box.axes().isEmpty() ? total(box.site()) : terms.real(box.site(), draft.between(1, 3));
        String text = term;
        for (String name : List.copyOf(statements.reversed().keySet())) {
            if (Pattern.compile("\\b" + name + "\\b").matcher(text).find()) {
                text += "\n" + statements.get(name);
            } else {
                statements.remove(name);
            }
        }
        List<Variable> variables = new ArrayList<>(List.of(variable(text, box)));
        Spelling spelling = draft.pick(Spelling.INLINE, Spelling.THROUGH_A_LET, Spelling.WITH_ITS_VALUE);
        if (isSecond && !variables.getFirst().read().startsWith(inputs.complex.name())) {
            if (box.axes().isEmpty() && !variables.getFirst().axes().isEmpty() && draft.oneIn(2)) {
                spelling = Spelling.ALONG_A_VECTOR;
            }
            String name = variables.getFirst().read().split("\\[", 2)[0];
            variables.add(variable(draft.oneIn(3) ? text : name, box));
        }
        return new GradientExample(
                draft.precision,
                inputs.data,
                draft.bindings(),
                List.copyOf(statements.values()),
                box.declarations(),
                term,
                variables,
                spelling);
    }

    /** Mostly a sum in which each term has a factor of its own, so that no mix-up of them goes unseen. */
    private String total(Site site) {
        if (draft.oneIn(4)) {
            return draft.oneIn(2) ? terms.reducer(site, 2) : terms.real(site, 3);
        }
        Box box = box(draft.pick(1, 1, 1, 2));
        String body = draft.oneIn(2)
                ? terms.reducer(box.site(), draft.between(0, 2))
                : terms.real(box.site(), draft.between(0, 3));
        String factor =
                draft.pick("^2", " * cos(" + box.site().places().getFirst() + ")", " * " + terms.leaf(box.site()), "");
        return "sum(" + String.join(", ", box.declarations()) + ": (" + body + factor + "))";
    }

    private Box box(int rank) {
        Site site = new Site(List.of(), (isSecond ? 30 : 50) * inputs.length);
        List<Axis> axes = new ArrayList<>();
        List<String> declarations = new ArrayList<>();
        for (int count = 0; count < rank; count++) {
            Axis axis = loops.axis(rank > 1 && (count == 0) == (draft.between(0, 3) > 0) ? 4 : site.budget() / 8);
            Place index = loops.index(axis);
            axes.add(axis);
            declarations.add(index + " in " + axis.range());
            site = site.within(axis.count(), index);
        }
        return new Box(axes, declarations, site);
    }

    private Table define(String name, Box box, String body) {
        statements.put(name, "let " + GradientExample.head(name, box.declarations()) + body);
        return new Table(name, box.axes());
    }

    private void let() {
        Box box = box(draft.pick(0, 1, 1, 1, 2));
        if (draft.oneIn(8)) {
            addComplex(define(draft.name("field"), box, terms.complex(box.site(), 2)));
        } else {
            terms.reals.add(define(
                    draft.name("a"), box, draft.oneIn(2) ? terms.reducer(box.site(), 1) : terms.real(box.site(), 2)));
        }
    }

    private void addComplex(Table table) {
        terms.complexes.add(table);
        terms.guardedReads.add(site -> draft.pick("real(", "imag(", "abs(") + loops.read(table, site, true) + ")");
    }

    private void recurrence() {
        Box box = box(draft.pick(1, 1, 2));
        int along = draft.between(0, box.axes().size() - 1);
        Axis axis = box.axes().get(along);
        boolean isComplex = draft.oneIn(7);
        String name = draft.name(isComplex ? COMPLEX_SERIES : "y");
        boolean isReversed = draft.oneIn(3);
        UnaryOperator<String> earlier = lag -> {
            List<String> subscripts = new ArrayList<>(
                    box.site().places().stream().map(Place::text).toList());
            subscripts.set(
                    along,
                    subscripts.get(along)
                            + (isReversed ? " + " : " - ")
                            + (axis.step() == 1 ? "" : axis.step() + " * ")
                            + lag);
            return name + subscripts;
        };
        String last = "(" + earlier.apply("1") + " ?? " + draft.pick("0", "1", terms.leaf(box.site())) + ")";
        String far = "(" + earlier.apply(draft.pick("2", "3", "5")) + " ?? 0.5)";
        String input = terms.real(box.site(), draft.between(0, 1));
        String factor = draft.pick(
                "0.75",
                inputs.real,
                "0.5 * " + inputs.pair.name() + "[0]",
                "0.9 * sin(" + terms.leaf(box.site()) + ")");
        String k = draft.name("k");
        String filter = "sum(" + k + " in 1..4: 0.15 * " + inputs.taps.name() + "[" + k + "] * (" + earlier.apply(k)
                + " ?? 0))";
        String start = box.site().places().get(along) + " == " + (isReversed ? axis.last() : axis.start());
        String step = switch (draft.between(0, isComplex ? 3 : 7)) {
            case 0 -> factor + " * " + last + " + " + input;
            case 1 -> "0.5 * " + factor + " * " + last + " - 0.25 * " + far + " + " + input;
            case 2 -> input + " - " + filter;
            case 3 ->
                "where(" + start + ", " + terms.leaf(box.site()) + ", " + factor + " * " + earlier.apply("1") + " + "
                        + input + ")";
            case 4 -> "tanh(" + factor + " * " + last + " + " + input + ")";
            case 5 -> "max(" + input + ", " + factor + " * " + last + ")";
            case 6 -> "0.5 * sin(" + last + ") * cos(" + far + ") + " + input;
            default -> "sin(" + filter + " + " + input + ")";
        };
        if (isComplex) {
            addComplex(define(name, box, "(" + step + ") * 0.7 * exp(1j * " + terms.leaf(box.site()) + ")"));
        } else {
            terms.reals.add(define(name, box, "(" + step + ")"));
        }
    }

    /** A let that is NaN or an error at some points, which are never read. */
    private void partlySound() {
        String name = draft.name("part");
        String i = draft.name("i");
        String x = inputs.x.name();
        if (draft.oneIn(2)) {
            statements.put(
                    name,
                    "let " + name + "[" + i + " in 0..<len(" + x + ")] = (" + x + "[" + i + " + 1] * " + inputs.u.name()
                            + "[" + i + "])");
            Table sound = new Table(name, List.of(new Axis(0, 1, inputs.length - 1)));
            terms.guardedReads.add(site -> loops.read(sound, site, true));
        } else {
            statements.put(name, "let " + name + "[" + i + "] = " + draft.pick("sqrt(", "log(") + x + "[" + i + "])");
            terms.guardedReads.add(site -> "where(X[#] > 0, NAME[#], 1)"
                    .replace("X", x)
                    .replace("NAME", name)
                    .replace(
                            "#",
                            loops.fitted(loops.place(site, 0), inputs.length).text()));
        }
    }

    private void function() {
        String name = draft.name("f");
        if (draft.oneIn(3)) {
            statements.put(name, "let " + name + "(v) = sqrt(sum(i: v[i]^2))");
            terms.guardedReads.add(
                    _ -> name + "(" + draft.pick(inputs.taps, inputs.pair).name() + ")");
        } else {
            statements.put(
                    name,
                    "let " + name + "(a, b) = "
                            + draft.pick(
                                    "(a * sin(a + b))",
                                    "sum(k in 0..2: " + inputs.taps.name() + "[k] * cos(a)^k * b)",
                                    "where(a > b, a - b, b * b)"));
            terms.functions.add(name);
            terms.guardedReads.add(site ->
                    name + "(" + loops.read(inputs.x, site, true) + ", " + loops.read(inputs.u, site, true) + ")");
        }
    }

    private void findOrParam() {
        String name = draft.name(draft.oneIn(2) ? "hits" : "q");
        if (name.startsWith("q")) {
            statements.put(name, "param " + name + " = " + draft.pick("0.75", "2"));
            terms.scalars.add(name);
            terms.guardedReads.add(_ -> name);
        } else {
            String key = draft.pick(inputs.places, inputs.realKeys);
            statements.put(
                    name, "let " + name + " = find(i, j: " + key + "[i] == " + key + "[j] and i < j and j < i + 9)");
            terms.finds.add(name);
        }
    }

    /** One that the text reads, the likelier the more often it does. */
    private Variable variable(String text, Box term) {
        Map<String, Table> tables = new LinkedHashMap<>();
        inputs.tables().forEach(table -> tables.put(table.name(), table));
        terms.scalars.stream()
                .filter(name -> !name.startsWith("q") || statements.containsKey(name))
                .forEach(name -> tables.put(name, new Table(name, List.of())));
        List<Table> read = Pattern.compile("(?<!len\\()\\b\\w+")
                .matcher(text)
                .results()
                .flatMap(word -> Stream.ofNullable(tables.get(word.group())))
                .toList();
        Table table = read.isEmpty() ? inputs.x : draft.pick(read);
        List<String> subscripts = new ArrayList<>();
        List<String> declarations = new ArrayList<>();
        for (Axis axis : table.axes()) {
            if (draft.oneIn(term.axes().isEmpty() ? 12 : 4)) {
                subscripts.add(loops.subscript(loops.place(term.site(), 0), axis));
            } else {
                Axis own = draft.oneIn(8) ? loops.axis(axis.count()) : axis;
                Place index = loops.index(own);
                declarations.add(index + " in "
                        + (own.equals(axis)
                                ? "0..<len(" + table.name() + ", " + subscripts.size() + ")"
                                : own.range()));
                subscripts.add(own.equals(axis) ? index.text() : loops.subscript(index, axis));
            }
        }
        return new Variable(table.name() + (subscripts.isEmpty() ? "" : subscripts.toString()), declarations);
    }
}
