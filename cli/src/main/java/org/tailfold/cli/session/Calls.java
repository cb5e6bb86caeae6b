package org.tailfold.cli.session;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.tailfold.Engine;
import org.tailfold.InputException;
import org.tailfold.Program;
import org.tailfold.Tensor;
import org.tailfold.cli.Cluster;
import org.tailfold.cli.session.Request.Choice;
import org.tailfold.cli.session.Request.Verb;

/** Does what requests ask, and keeps the latest formulas and engines. One thread at a time uses it. */
final class Calls implements AutoCloseable {
    private static final int MOST_FORMULAS = 256;
    private static final int MOST_ENGINES = 4;

    private static final class Formula {
        final Program program;
        /** The 1×1 inputs of the last call in which one of them was subscripted. */
        Set<String> refusedAsNumbers = Set.of();

        Formula(String text) {
            this.program = Program.compile(text);
        }
    }

    private final SharedFolder folder;
    private final SequencedMap<String, Formula> formulas = new LinkedHashMap<>();
    private final SequencedMap<Choice, Engine> engines = new LinkedHashMap<>();

    Calls(SharedFolder folder) {
        this.folder = folder;
    }

    Reply answer(Request request, Consumer<String> progress) {
        if (request.verb() == Verb.RESET) {
            folder.empty();
            return Reply.done("");
        }
        Formula formula = recall(formulas, MOST_FORMULAS, request.formula(), Formula::new, _ -> {});
        Program program = formula.program;
        if (request.verb() == Verb.NAMES) {
            return Reply.done(String.join(" ", program.inputs()) + " " + String.join(" ", program.params()));
        }
        if (request.verb() == Verb.COMPILE) {
            if (request.spark().isEmpty()) {
                engine(request);
            }
            return Reply.done(String.join(" ", program.outputs()));
        }
        if (request.verb() == Verb.EXPLAIN) {
            Engine engine = engine(request);
            return bind(
                    formula,
                    request,
                    inputs -> Reply.done(engine.plan(program, inputs).explain().stripTrailing()));
        }
        SharedRun run = new SharedRun(folder, request, program, progress);
        if (request.spark().isEmpty()) {
            Engine engine = engine(request);
            return bind(formula, request, inputs -> run.on(engine, inputs));
        }
        // Not kept, so that an idle session holds none of a cluster's executors.
        try (Cluster cluster = request.options().parse().connect(request.spark())) {
            return bind(formula, request, inputs -> run.on(cluster.engine(), inputs));
        }
    }

    private Engine engine(Request request) {
        return recall(
                engines,
                MOST_ENGINES,
                request.options(),
                choice -> choice.parse().openEngine(),
                Engine::close);
    }

    private static <K, V> V recall(SequencedMap<K, V> recent, int most, K key, Function<K, V> make, Consumer<V> drop) {
        V value = recent.computeIfAbsent(key, make);
        recent.putLast(key, value);
        if (recent.size() > most) {
            drop.accept(recent.pollFirstEntry().getValue());
        }
        return value;
    }

    /**
     * In MATLAB a scalar is a 1×1 array. As a tensor it serves for both, but has the formula planned at every call, so
     * numbers are tried first. A checkpoint tells the two apart, and always gets tensors.
     */
    private Reply bind(Formula formula, Request request, Function<Map<String, ?>, Reply> work) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        Iterator<MemorySegment> memory =
                folder.inputs(request.inputs().values()).iterator();
        request.inputs().forEach((name, array) -> tensors.put(name, SharedFolder.view(array, memory.next())));
        Map<String, Object> numbers = new LinkedHashMap<>();
        tensors.forEach((name, tensor) -> numbers.put(name, numberOrItself(tensor)));
        Set<String> scalars = new HashSet<>(numbers.keySet());
        scalars.removeIf(name -> numbers.get(name) instanceof Tensor);
        if (scalars.isEmpty()
                || scalars.equals(formula.refusedAsNumbers)
                || !request.checkpoint().isEmpty()) {
            return work.apply(tensors);
        }
        try {
            return work.apply(numbers);
        } catch (InputException perhapsSubscripted) {
            Reply reply = work.apply(tensors);
            formula.refusedAsNumbers = scalars;
            return reply;
        }
    }

    private static Object numberOrItself(Tensor tensor) {
        if (tensor.size() != 1 || tensor.rank() != 2) {
            return tensor;
        }
        return switch (tensor.type()) {
            case F16, F32, F64 -> tensor.getDouble(0, 0);
            case I8, I16, I32, I64, U8, U16, U32 -> tensor.getLong(0, 0);
            case BOOL -> tensor.getBoolean(0, 0);
            case U64, C64, C128 -> tensor;
        };
    }

    @Override
    public void close() {
        engines.values().forEach(Engine::close);
    }
}
