package org.tailfold.compiler.plan;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * A kernel over all its groups. Groups are independent, so they may be handed out in any batches.
 *
 * @param subject what it computes, for people
 * @param work in one round
 * @param loops those that it lies in, the outermost first
 * @param test if it stands by, that without which it has nothing to do. Its work is then only the most that it may do
 */
public record Launch(
        String subject,
        Kernel kernel,
        Schedule schedule,
        Executable.Work work,
        List<Rounds> loops,
        @Nullable Expr test) implements Step {
    /** Neighbouring launches that run again and again, in order. They count their rounds in a buffer. */
    public record Rounds(Buffer counter, long count) {
        /** The launches of a round, with those that keep the count. */
        public List<Launch> of(List<Launch> each, Graph graph, Function<Stage, List<Launch>> compiler) {
            Expr next = graph.load(counter, List.of()).plus(1).min(graph.argument("last", count - 1));
            return Stream.concat(
                            compiler.apply(setting(graph.integer(0))).stream(),
                            Stream.concat(each.stream(), compiler.apply(setting(next)).stream())
                                    .map(launch -> launch.in(this)))
                    .toList();
        }

        private Stage setting(Expr value) {
            return new Stage(
                    counter.name(), List.of(), null, List.of(new Write(counter, List.of(), value)), value.constant(0));
        }
    }

    public Launch(String subject, Kernel kernel, Schedule schedule, Executable.Work work) {
        this(subject, kernel, schedule, work, List.of(), null);
    }

    public static Launch of(Stage stage, Kernel kernel, Schedule schedule) {
        String folds = stage.accumulation()
                .map(all -> "; " + all.names() + " over " + all.variable().name()
                        + String.format(
                                Locale.ROOT,
                                " (%s%,d)",
                                all.count().isKnown() ? "" : "up to ",
                                all.count().range().high()))
                .orElse("");
        String axes = stage.axes().stream()
                .map(axis -> String.format(Locale.ROOT, "%s (%,d)", axis.name(), axis.length()))
                .collect(Collectors.joining(", "));
        return new Launch(
                Arrays.stream(stage.name().split(", ")).distinct().collect(Collectors.joining(", "))
                        + (axes.isEmpty() ? "" : " for each " + axes)
                        + folds,
                kernel,
                schedule,
                stage.work());
    }

    /** Each stage's, in turn. */
    public static List<Launch> ofAll(List<Stage> stages, Function<Stage, List<Launch>> compiler) {
        return stages.stream().flatMap(stage -> compiler.apply(stage).stream()).toList();
    }

    public Launch in(Rounds outer) {
        return new Launch(
                subject,
                kernel,
                schedule,
                work,
                Stream.concat(Stream.of(outer), loops.stream()).toList(),
                test);
    }

    /** With the work of one of so many rounds. */
    public Launch sharedBy(long rounds) {
        return new Launch(subject, kernel, schedule, work.times(1 / (double) rounds), loops, test);
    }

    /** One whose groups end at once unless a test holds, which reads only fixed elements of arrays. */
    public Launch onlyIf(Expr condition) {
        return new Launch(subject, tested(condition), schedule, work, loops, condition);
    }

    /** One that may skip the points of an axis from a position on. */
    public Launch below(Axis axis, Expr end) {
        return schedule.firstOf(axis, kernel.group())
                .map(first -> new Launch(subject, tested(first.less(end)), schedule, work, loops, test))
                .orElse(this);
    }

    private Kernel tested(Expr condition) {
        List<Statement> body = List.of(new Statement.If(condition, false, kernel.body()));
        return new Kernel(kernel.name(), kernel.group(), kernel.thread(), kernel.groupsPerUnit(), body);
    }

    public boolean standsBy() {
        return test != null;
    }

    /** With more sentences for people. */
    public Launch because(String... sentences) {
        return new Launch(subject, kernel, schedule.because(sentences), work, loops, test);
    }

    /** How often it runs. */
    public double rounds() {
        return loops.stream().mapToDouble(Rounds::count).reduce(1, (a, b) -> a * b);
    }

    @Override
    public List<Buffer> buffers() {
        return kernel.buffers();
    }

    /** The least time that the device's peaks allow, in one round. */
    public double seconds(DeviceFacts facts) {
        return work.seconds(facts);
    }
}
