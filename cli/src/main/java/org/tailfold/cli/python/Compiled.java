package org.tailfold.cli.python;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.InputException;
import org.tailfold.Output;
import org.tailfold.PreparedRun;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;
import org.tailfold.cli.ProgressLine;

/** A formula with its options. Python allocates the outputs, so that they are its libraries' own arrays. */
final class Compiled {
    /** The device, math mode, threads, memory, checkpoint's URI, source's name and formula. */
    static final int FIELDS = 7;

    /** The card, type and shape. */
    static final int ALLOCATION_FIELDS = 3;

    /** A longer run can spare the time to start a thread, which leaves Python free to see Ctrl-C. */
    private static final long QUICK_NANOS = Duration.ofMillis(50).toNanos();

    private static final int MOST_REMEMBERED = 256;

    private record Quick(List<Output> outputs, String reply) {}

    /** A loop's calls mostly get the same few addresses. The second such call prepares a run for the later ones. */
    private record Repeat(@Nullable PreparedRun run, long layoutHash) {}

    private final Program program;
    private final Engines engines;
    private final Engines.Choice choice;
    private final @Nullable Path checkpoint;
    private final Map<Integer, Engines.Open> byPlace = new ConcurrentHashMap<>();

    /** By {@link Arguments#layoutHash}, the calls whose last run was quick. The engine checks whatever this claims. */
    private final Map<Long, Quick> quick = new ConcurrentHashMap<>();

    /** By {@link Request#contents}. */
    private final Map<List<Object>, Repeat> repeats = new ConcurrentHashMap<>();

    private final Map<Long, Repeat> numbered = new ConcurrentHashMap<>();

    private Compiled(Program program, Engines engines, Engines.Choice choice, @Nullable Path checkpoint) {
        this.program = program;
        this.engines = engines;
        this.choice = choice;
        this.checkpoint = checkpoint;
    }

    static Compiled of(String[] fields, Engines engines) {
        Compiled compiled = new Compiled(
                Program.compile(fields[6], fields[5]),
                engines,
                new Engines.Choice(fields[0], fields[1], fields[2], fields[3]),
                fields[4].isEmpty() ? null : Path.of(URI.create(fields[4])));
        // A wrong option is reported now.
        compiled.on(Engines.Place.HOST);
        return compiled;
    }

    Program program() {
        return program;
    }

    private Engines.Open on(Engines.Place place) {
        Engines.Open known = byPlace.get(place.number());
        return known != null ? known : byPlace.computeIfAbsent(place.number(), _ -> engines.of(choice, place));
    }

    /** Null if it ran on this thread. Otherwise the outputs that Python must pass, or why it cannot run so. */
    @Nullable
    String runIfQuick(Request request, Watchdog watchdog) {
        List<Object> contents = request.contents();
        Repeat repeat = repeats.get(contents);
        if (repeat != null && repeat.run != null) {
            if (request.number() != 0) {
                remember(numbered, request.number(), repeat);
            }
            return watched(repeat.run::run, repeat.layoutHash, watchdog);
        }
        Arguments arguments = request.arguments(contents);
        if (arguments.mayOverlap()) {
            return Reply.OVERLAP;
        }
        long layoutHash = arguments.layoutHash();
        Quick known = quick.get(layoutHash);
        if (known == null || !arguments.hasRoomFor(known.outputs)) {
            return known == null ? Reply.LATER : known.reply;
        }
        Engine engine = on(arguments.place()).engine();
        return watched(
                () -> {
                    engine.run(program, bindings(arguments), outputs(arguments)).close();
                    PreparedRun run =
                            repeat == null ? null : engine.prepare(program, bindings(arguments), outputs(arguments));
                    remember(repeats, contents, new Repeat(run, layoutHash));
                },
                layoutHash,
                watchdog);
    }

    /** As {@link #runIfQuick}, for the very arguments of the request that had this number. */
    @Nullable
    String repeat(long number, Watchdog watchdog) {
        Repeat repeat = numbered.get(number);
        return repeat == null || repeat.run == null
                ? Reply.LATER
                : watched(repeat.run::run, repeat.layoutHash, watchdog);
    }

    private static <K, V> void remember(Map<K, V> memory, K key, V value) {
        if (memory.size() >= MOST_REMEMBERED) {
            memory.clear();
        }
        memory.put(key, value);
    }

    private @Nullable String watched(Runnable run, long layoutHash, Watchdog watchdog) {
        try (Watchdog.Watch watch = watchdog.watch()) {
            try {
                run.run();
            } catch (RuntimeException failure) {
                // A scalar may have changed the outputs' shapes.
                if (failure instanceof InputException || Thread.currentThread().isInterrupted()) {
                    forget(layoutHash);
                    return Reply.LATER;
                }
                throw failure;
            }
            if (watch.nanos() > QUICK_NANOS) {
                forget(layoutHash);
            }
            return null;
        }
    }

    private void forget(long layoutHash) {
        quick.remove(layoutHash);
        repeats.clear();
        numbered.clear();
    }

    /** The outputs for Python to allocate. None if only the run tells their shapes, or it should refuse their size. */
    String describe(Arguments arguments) {
        if (!program.finds().isEmpty()) {
            return Reply.LATER;
        }
        Engine engine = on(arguments.place()).engine();
        List<Output> outputs = engine.describe(program, bindings(arguments));
        double bytes = outputs.stream()
                .filter(output -> !arguments.outputs.containsKey(output.name()))
                .mapToDouble(Output::bytes)
                .sum();
        return arguments.place().card() == ForeignArray.HOST && bytes > (double) engine.memoryLimit()
                ? Reply.LATER
                : Reply.outputs(outputs);
    }

    /** The outputs for inputs that only stand in for others, whatever their size. None if one is a find. */
    String foresee(Arguments arguments) {
        return Collections.disjoint(program.finds(), program.outputs())
                ? Reply.outputs(on(arguments.place()).engine().describe(program, bindings(arguments)))
                : Reply.LATER;
    }

    String explain(Arguments arguments) {
        Engine engine = on(arguments.place()).engine();
        return Reply.text(engine.plan(program, bindings(arguments)).explain().stripTrailing());
    }

    /** Leaves the outputs that Python did not pass with the job. */
    String run(Job job) {
        Arguments arguments = job.arguments();
        Engine engine = on(arguments.place()).engine();
        long start = System.nanoTime();
        try (Run run = checkpoint == null
                ? engine.start(program, bindings(arguments), outputs(arguments))
                : engine.start(program, bindings(arguments), outputs(arguments), checkpoint)) {
            ProgressLine.await(run, job::show);
            job.keep(run.results());
        }
        Results results = job.results();
        String reply = Reply.outputs(results.outputs());
        if (System.nanoTime() - start < QUICK_NANOS
                && checkpoint == null
                && program.finds().isEmpty()) {
            remember(quick, arguments.layoutHash(), new Quick(results.outputs(), reply));
        }
        return reply;
    }

    /** Copies the outputs that a run left with its job. */
    void deliver(Job job, Arguments arguments) {
        Map<String, Tensor> outputs = outputs(arguments);
        outputs.keySet().removeAll(job.arguments().outputs.keySet());
        outputs.forEach((name, tensor) -> job.results().get(name).copyTo(tensor));
    }

    Tensor allocate(String[] fields) {
        long[] shape = Arrays.stream(fields[2].split(" ", -1))
                .filter(length -> !length.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
        return on(new Engines.Place(Integer.parseInt(fields[0]), false))
                .engine()
                .allocate(ElementType.valueOf(fields[1]), shape);
    }

    private Map<String, Object> bindings(Arguments arguments) {
        Engines.Open open = on(arguments.place());
        Map<String, Object> bindings = new HashMap<>(arguments.numbers);
        arguments.inputs.forEach((name, array) -> bindings.put(name, open.tensor(array)));
        return bindings;
    }

    private Map<String, Tensor> outputs(Arguments arguments) {
        Engines.Open open = on(arguments.place());
        Map<String, Tensor> outputs = new HashMap<>();
        arguments.outputs.forEach((name, array) -> outputs.put(name, open.tensor(array)));
        return outputs;
    }
}
