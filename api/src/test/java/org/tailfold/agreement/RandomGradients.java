package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.FormulaException;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.TailfoldException;
import org.tailfold.compiler.error.Problem;

/** Compares a device's gradients of random formulas with {@link GradientOracle}'s. It needs no test library, so it runs on any host. */
public final class RandomGradients {
    /** A call, a read, or something in brackets, up to its opening bracket. */
    private static final Pattern OPENING = Pattern.compile("\\w*\\(|\\w+\\[");

    private RandomGradients() {}

    /** Takes a device, the first seed and a count. Exits with 1 if a formula fails. */
    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomGradients", RandomGradients::compare, arguments);
    }

    /** Reports each failure with its seed and a smaller formula that fails alike, and returns their number. */
    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        int failed = 0;
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            GradientExample example = example(seed);
            Optional<String> fault = fault(tested, example);
            if (fault.isPresent()) {
                failed++;
                GradientExample small = shrunk(
                        example,
                        smaller -> fault(tested, smaller)
                                .map(RandomGradients::kind)
                                .equals(fault.map(RandomGradients::kind)));
                report.accept("FAIL seed " + seed + ": " + fault(tested, small).orElse(fault.get()) + "\n" + small);
            }
        }
        return failed;
    }

    /** Half of the formulas have the gradient 0, or none that can be judged. Most seeds then try another. */
    static GradientExample example(long seed) {
        for (long attempt = 0; ; attempt++) {
            GradientExample example = GradientFormulas.of(seed + (attempt << 32));
            GradientOracle.Verdict verdict = GradientOracle.judge(example);
            if (attempt == 2 || verdict.mustFail() || verdict.isSharp()) {
                return example;
            }
        }
    }

    /** On the reference device, what {@code explain} derives must give the same. */
    static Optional<String> fault(Engine engine, GradientExample example) {
        GradientOracle.Verdict verdict = GradientOracle.judge(example);
        if (verdict.isDoubtful()) {
            return Optional.empty();
        }
        String stage = "";
        try {
            Optional<String> fault = difference(engine, example, example.text(), verdict);
            // The parts of a complex recurrence read each other, which no formula can say.
            if (fault.isPresent()
                    || !engine.device().equals(Device.reference())
                    || example.text().contains(GradientFormulas.COMPLEX_SERIES)) {
                return fault;
            }
            stage = "as explained, ";
            String derived = engine.plan(Program.compile(example.text()), example.bindingsOf(example.text()))
                    .explain()
                    .lines()
                    .skip(1)
                    .takeWhile(line -> !line.isEmpty())
                    .collect(Collectors.joining("\n"));
            return difference(engine, example, example.preamble() + derived, verdict)
                    .map(found -> "as explained, " + found);
        } catch (RuntimeException | LinkageError | AssertionError thrown) {
            String frames = Arrays.stream(thrown.getStackTrace())
                    .limit(thrown instanceof TailfoldException ? 0 : 5)
                    .map(frame -> "\n      at " + frame)
                    .collect(Collectors.joining());
            // The text of a complex power's derivative may pass the limit on calls.
            boolean isTooLong = !stage.isEmpty()
                    && thrown instanceof FormulaException
                    && thrown.toString().contains("written out, the calls come to more than");
            return isTooLong || (verdict.mustFail() && thrown instanceof DataException)
                    ? Optional.empty()
                    : Optional.of(stage + "throws " + thrown + frames);
        }
    }

    static Optional<String> difference(
            Engine engine, GradientExample example, String text, GradientOracle.Verdict verdict) {
        try (Results results = engine.run(Program.compile(text), example.bindingsOf(text))) {
            if (verdict.mustFail()) {
                return Optional.of("no error: the term has one");
            }
            return results.names().stream()
                    .flatMap(name -> {
                        double[] values =
                                GradientOracle.parts(results.get(name)).toDoubleArray();
                        return verdict.values().stream()
                                .filter(expected -> expected.output().equals(name)
                                        && !(Math.abs(values[expected.position()] - expected.value())
                                                <= expected.tolerance()))
                                .map(expected -> "wrong %s: %s at %d, not %s within %.1e"
                                        .formatted(
                                                name,
                                                values[expected.position()],
                                                expected.position(),
                                                expected.value(),
                                                expected.tolerance()));
                    })
                    .findFirst();
        }
    }

    private static String kind(String fault) {
        return fault.split(":", 2)[0];
    }

    /** Drops statements, and puts a number or one of its own parts in the place of a part, while it still fails. */
    private static GradientExample shrunk(GradientExample example, Predicate<GradientExample> fails) {
        List<String> lines = new ArrayList<>(example.statements());
        lines.add(example.term());
        Predicate<List<String>> stillFails = smaller -> {
            try {
                return fails.test(example.with(smaller));
            } catch (Problem | TailfoldException _) {
                return false;
            }
        };
        for (int line = lines.size() - 1; line >= 0; line--) {
            List<String> others = new ArrayList<>(lines);
            others.remove(line);
            if (line < lines.size() - 1 && stillFails.test(others)) {
                lines.remove(line);
                continue;
            }
            for (int from = lines.get(line).indexOf(" = ") + 1;
                    from < lines.get(line).length();
                    from++) {
                String text = lines.get(line);
                for (String smaller : smallerAt(text, from)) {
                    lines.set(line, smaller);
                    if (stillFails.test(lines)) {
                        from--;
                        break;
                    }
                    lines.set(line, text);
                }
            }
        }
        return example.with(lines);
    }

    private static List<String> smallerAt(String text, int from) {
        Optional<String> whole = partAt(text, from);
        return whole.stream()
                .flatMap(part -> Stream.concat(
                                Stream.of("1"),
                                IntStream.range(1, part.length())
                                        .boxed()
                                        .flatMap(inner -> partAt(part, inner).stream()))
                        .distinct()
                        .sorted(Comparator.comparingInt(String::length))
                        .map(smaller -> text.substring(0, from) + smaller + text.substring(from + part.length())))
                .toList();
    }

    private static Optional<String> partAt(String text, int from) {
        Matcher opening = OPENING.matcher(text).region(from, text.length());
        if ((from > 0 && Character.isLetterOrDigit(text.charAt(from - 1))) || !opening.lookingAt()) {
            return Optional.empty();
        }
        int end = opening.end();
        for (int depth = 1; depth > 0; end++) {
            depth += "([".indexOf(text.charAt(end)) >= 0 ? 1 : ")]".indexOf(text.charAt(end)) >= 0 ? -1 : 0;
        }
        return Optional.of(text.substring(from, end));
    }
}
