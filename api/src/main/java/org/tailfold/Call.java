package org.tailfold;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;

/** The arguments of one call to an engine. Until it is closed, it holds their memory, and keeps the engine open. */
final class Call implements AutoCloseable {
    private static final Bindings.Binding ANY_REAL = new Bindings.ScalarBinding(Value.real(Type.F64, 0));

    private final Gate engine;
    private final Program program;
    private final boolean callerWaits;
    private final Map<String, Bindings.Binding> bindings = new LinkedHashMap<>();
    private final Map<String, Value> reals = new HashMap<>();
    private final Map<String, Value> elements = new HashMap<>();
    private final Map<String, Tensor> inputs = new HashMap<>();
    private final Map<String, Tensor> outputs = new HashMap<>();
    private final List<Buffer> held = new ArrayList<>();
    private final Map<String, Tensor> found = new HashMap<>();
    private @Nullable OpenDevice residence;
    private Journal journal = Journal.NONE;

    private Call(Gate engine, Program program, boolean callerWaits) {
        this.engine = engine;
        this.program = Objects.requireNonNull(program);
        this.callerWaits = callerWaits;
        engine.enter();
    }

    /** @param callerWaits whether the calling thread stays inside the engine until this is closed */
    static Call open(
            Gate engine, Program program, Map<String, ?> bindings, Map<String, Tensor> outputs, boolean callerWaits) {
        Call call = new Call(engine, program, callerWaits);
        try {
            for (Map.Entry<String, ?> binding : bindings.entrySet()) {
                call.bind(binding.getKey(), binding.getValue());
            }
            for (Map.Entry<String, Tensor> output : outputs.entrySet()) {
                call.addOutput(output.getKey(), output.getValue());
            }
            return call;
        } catch (RuntimeException | Error e) {
            call.close();
            throw e;
        }
    }

    Program program() {
        return program;
    }

    Journal journal() {
        return journal;
    }

    void recordIn(Journal checkpoint) {
        journal = checkpoint;
    }

    Signature signature() {
        Map<String, Signature.Passed> layouts = new HashMap<>();
        for (Map.Entry<String, Tensor> output : outputs.entrySet()) {
            layouts.put(
                    output.getKey(),
                    new Signature.Passed(
                            output.getValue().type(), output.getValue().layout()));
        }
        Map<String, Bindings.Binding> blanked = reals.isEmpty() ? bindings : new HashMap<>(bindings);
        reals.keySet().forEach(name -> blanked.put(name, ANY_REAL));
        return new Signature(program, blanked, layouts);
    }

    Map<String, Bindings.Binding> bindings() {
        return bindings;
    }

    /** The names that are bound to real numbers. */
    Set<String> reals() {
        return reals.keySet();
    }

    /** A real number, or the element of a tensor that has one. That is read once, since it may lie on a card. */
    Value scalar(String name) {
        Value real = reals.get(name);
        return real != null
                ? real
                : elements.computeIfAbsent(name, _ -> {
                    Value value = name.endsWith(Bindings.IMAGINARY)
                            ? input(name.substring(0, name.length() - Bindings.IMAGINARY.length()))
                                    .firstImaginary()
                            : input(name).first();
                    return value.type().isReal() ? Value.real(Type.F64, value.asDouble()) : value;
                });
    }

    Map<String, Value> scalars(Set<String> names) {
        Map<String, Value> values = new HashMap<>();
        for (String name : names) {
            values.put(name, scalar(name));
        }
        return values;
    }

    List<Buffer> buffers() {
        return List.copyOf(held);
    }

    /** For any thread. */
    Tensor input(String name) {
        return unconfined(Objects.requireNonNull(inputs.getOrDefault(name, found.get(name))));
    }

    /** Keeps a find's rows, as an input of later statements, until they are taken or the call is closed. */
    void keepFound(String name, Tensor rows) {
        found.put(name, rows);
    }

    /** Hands over a find's rows, which the caller must close. */
    Tensor takeFound(String name) {
        return Objects.requireNonNull(found.remove(name));
    }

    /** The tensor that the caller passed for an output. */
    @Nullable
    Tensor output(String name) {
        return outputs.get(name);
    }

    /** The device that resident tensors tie this call to. */
    @Nullable
    OpenDevice residence() {
        return residence;
    }

    /**
     * A held tensor, for any thread. Only its owner can close a confined arena, and the owner is waiting for
     * this call, so the confinement can be lifted safely.
     */
    static Tensor unconfined(Tensor tensor) {
        if (!(tensor.buffer() instanceof Buffer.Host host) || !host.isConfined()) {
            return tensor;
        }
        MemorySegment confined = host.segment();
        MemorySegment lifted = MemorySegment.ofAddress(confined.address()).reinterpret(confined.byteSize());
        return tensor.over(Buffer.Host.borrowing(lifted));
    }

    private void bind(String name, @Nullable Object value) {
        if (value instanceof Tensor tensor) {
            hold(name, tensor);
            inputs.put(name, tensor);
            bindings.put(
                    name,
                    new Bindings.ArrayBinding(
                            tensor.layout(),
                            tensor.isTypedScalar(),
                            tensor.type().isComplex()));
        } else if (value instanceof BigInteger big && big.signum() > 0 && big.bitLength() == Long.SIZE) {
            bind(name, Tensor.of(MemorySegment.ofArray(new long[] {big.longValue()}), ElementType.U64));
        } else {
            Value scalar = scalar(name, value);
            bindings.put(name, new Bindings.ScalarBinding(scalar));
            if (scalar.type().isReal()) {
                reals.put(name, scalar);
            }
        }
    }

    private static Value scalar(String name, @Nullable Object value) {
        return switch (value) {
            case Boolean truth -> Value.of(truth);
            case BigInteger big when big.bitLength() >= Long.SIZE -> throw refusal(name + " does not fit in 64 bits");
            case Number number when isInteger(number) -> Value.of(number.longValue());
            case Number number -> Value.real(Type.F64, number.doubleValue());
            case null, default ->
                throw refusal(name + " must be bound to a Tensor, a Number or a Boolean, not to "
                        + (value == null ? "null" : "a " + value.getClass().getSimpleName()));
        };
    }

    private static boolean isInteger(Number number) {
        return switch (number) {
            case Long _, Integer _, Short _, Byte _, BigInteger _ -> true;
            case AtomicLong _, AtomicInteger _, LongAdder _, LongAccumulator _ -> true;
            default -> false;
        };
    }

    private void addOutput(String name, Tensor tensor) {
        hold(name, tensor);
        if (tensor.isReadOnly()) {
            throw refusal("the tensor for the output " + name + " is read-only");
        }
        if (Overlap.within(tensor.layout())) {
            throw refusal("the tensor for the output " + name + " overlaps itself, by its strides "
                    + tensor.layout().strides());
        }
        requireApart(name, tensor, "input", inputs);
        requireApart(name, tensor, "output", outputs);
        outputs.put(name, tensor);
    }

    private static void requireApart(String name, Tensor output, String role, Map<String, Tensor> others) {
        for (Map.Entry<String, Tensor> other : others.entrySet()) {
            if (Overlap.between(output, other.getValue())) {
                throw refusal("the tensor for the output " + name + " overlaps the " + role + " " + other.getKey());
            }
        }
    }

    private void hold(String name, Tensor tensor) {
        Buffer buffer = tensor.buffer();
        buffer.hold();
        held.add(buffer);
        if (buffer instanceof Buffer.Resident resident) {
            if (residence != null && !residence.equals(resident.device())) {
                throw refusal(name + " is resident on another engine or device than the other tensors");
            }
            residence = resident.device();
        } else if (!callerWaits && buffer instanceof Buffer.Host host && host.isConfined()) {
            throw new WrongThreadException("the memory of " + name
                    + " is confined to this thread, and a started run has its own; use run, or a shared arena");
        }
    }

    private static Problem refusal(String message) {
        return new Problem(Problem.Kind.INPUT, message);
    }

    @Override
    public void close() {
        found.values().forEach(Tensor::close);
        for (Buffer buffer : held) {
            buffer.release();
        }
        engine.leave();
    }
}
