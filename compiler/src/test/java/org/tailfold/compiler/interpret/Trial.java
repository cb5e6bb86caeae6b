package org.tailfold.compiler.interpret;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.check.Checker;
import org.tailfold.compiler.check.Resolver;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.syntax.Parser;

/** A formula with its bindings, to check and to run on the reference interpreter. */
public final class Trial implements Bindings, Resolver {
    private final String text;
    private final Map<String, Binding> bindings = new HashMap<>();
    private final Map<String, MemorySegment> memories = new HashMap<>();
    private final List<Formula> resolved = new ArrayList<>();

    private Trial(String text) {
        this.text = text;
    }

    public static Trial of(String text) {
        return new Trial(text);
    }

    public Trial scalar(String name, long value) {
        bindings.put(name, new ScalarBinding(Value.of(value)));
        return this;
    }

    public Trial scalar(String name, double value) {
        bindings.put(name, new ScalarBinding(Value.real(Type.F64, value)));
        return this;
    }

    public Trial vector(String name, Element element, Number... values) {
        return array(name, Layout.rowMajor(element, List.of((long) values.length)), values);
    }

    public Trial matrix(String name, Element element, long rows, long columns, Number... values) {
        return array(name, Layout.rowMajor(element, List.of(rows, columns)), values);
    }

    /** The values are in storage order, in memory that is not aligned. */
    public Trial array(String name, Layout layout, Number... values) {
        Element element = layout.element();
        MemorySegment memory = MemorySegment.ofArray(new byte[1 + values.length * element.bytes()])
                .asSlice(1);
        for (int at = 0; at < values.length; at++) {
            Value value = element.type().isReal()
                    ? Value.real(Type.F64, values[at].doubleValue())
                    : Value.of(values[at].longValue());
            Elements.write(memory, element, at, value);
        }
        bindings.put(name, new ArrayBinding(layout));
        memories.put(name, memory);
        return this;
    }

    public Formula check() {
        return Checker.check(Parser.parse(text), this, this).formula();
    }

    @Override
    public Value evaluate(Formula formula) {
        resolved.add(formula);
        return run(formula, Monitor.NONE).getFirst().getFirst();
    }

    @Override
    public long find(Search search) {
        throw new AssertionError("only an engine keeps a find's rows");
    }

    /** The formulas that the checker has handed to its resolver. */
    public List<Formula> resolved() {
        return resolved;
    }

    /** Each output's values, row-major. */
    public List<List<Value>> run(Monitor monitor) {
        return run(check(), monitor);
    }

    /** The first value of the last output. */
    public Value value() {
        return run(Monitor.NONE).getLast().getFirst();
    }

    /** The last output's values, with spaces between them. */
    public String printed() {
        return String.join(
                " ", run(Monitor.NONE).getLast().stream().map(Value::toString).toList());
    }

    public Problem problem() {
        return Objects.requireNonNull(catchThrowableOfType(Problem.class, () -> run(Monitor.NONE)), "no problem");
    }

    private List<List<Value>> run(Formula formula, Monitor monitor) {
        List<Layout> layouts = formula.outputs().stream()
                .map(output -> Layout.rowMajor(output.body().type().element(), output.shape()))
                .toList();
        List<MemorySegment> results = layouts.stream()
                .map(layout -> MemorySegment.ofArray(new byte[(int) layout.denseBytes()]))
                .toList();
        List<MemorySegment> inputs =
                formula.inputs().stream().map(input -> memory(input.name())).toList();
        try (ReferenceBackend backend = new ReferenceBackend()) {
            backend.prepare(formula, new Settings(MathMode.ACCURATE, Long.MAX_VALUE, layouts))
                    .run(new Executable.Arguments(onHost(inputs), onHost(results)), monitor);
        }
        List<List<Value>> outputs = new ArrayList<>();
        for (Layout layout : layouts) {
            MemorySegment result = results.get(outputs.size());
            Value[] values = new Value[(int) layout.count()];
            Arrays.setAll(values, at -> Elements.read(result, layout.element(), at));
            outputs.add(List.of(values));
        }
        return outputs;
    }

    private static List<Storage> onHost(List<MemorySegment> memories) {
        return memories.stream().<Storage>map(Storage.Host::new).toList();
    }

    private MemorySegment memory(String name) {
        return Objects.requireNonNull(memories.get(name));
    }

    @Override
    public Set<String> names() {
        return bindings.keySet();
    }

    @Override
    public Binding get(String name) {
        return Objects.requireNonNull(bindings.get(name));
    }

    @Override
    public Value element(String name) {
        Layout layout = ((ArrayBinding) get(name)).layout();
        return Elements.read(memory(name), layout.element(), layout.offset());
    }
}
