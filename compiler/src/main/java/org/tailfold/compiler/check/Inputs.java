package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.check.Bindings.ArrayBinding;
import org.tailfold.compiler.check.Bindings.ScalarBinding;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.error.Spelling;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Script;
import org.tailfold.compiler.syntax.Script.FreeName;

/** Matches the caller's bindings with the names that a script leaves free, MATLAB's vectors and scalars included. */
final class Inputs {
    private final Bindings bindings;
    private final Set<String> variables;
    private final Map<String, Input> arrays = new LinkedHashMap<>();
    private final Map<String, Value> scalars = new HashMap<>();
    /** For each N×1 or 1×N array that is read with one subscript, the axis that the subscript runs along. */
    private final Map<String, Integer> vectorAxes = new HashMap<>();
    /** The finds that no statement has read yet. */
    private final Map<String, Supplier<Layout>> unreadFinds = new HashMap<>();

    Inputs(Script script, Bindings bindings) {
        this.bindings = bindings;
        this.variables = script.variables();
        refuseUnused(script, bindings.names());
        for (FreeName free : script.freeNames()) {
            boolean isSubscripted = free.subscriptCounts().stream().anyMatch(count -> count > 0);
            if (isSubscripted && isBound(free.name()) && bindings.get(free.name()) instanceof ArrayBinding bound) {
                arrays.put(free.name(), new Input(arrays.size(), free.name(), layoutAsRead(free, bound)));
            }
        }
    }

    private static void refuseUnused(Script script, Set<String> bound) {
        List<String> known = new ArrayList<>(script.inputNames());
        known.addAll(script.paramNames());
        Set<String> unused = new TreeSet<>(bound);
        script.freeNames().forEach(free -> unused.remove(free.name()));
        script.paramNames().forEach(unused::remove);
        if (unused.isEmpty()) {
            return;
        }
        String name = unused.iterator().next();
        Optional<Span> defined = script.statements().stream()
                .filter(statement -> statement.name().text().equals(name))
                .map(statement -> statement.name().span())
                .findFirst();
        if (defined.isPresent()) {
            throw problem(
                    name + " is bound, but the formula defines it",
                    defined.get(),
                    "only inputs and params can be bound");
        }
        // Of names that are equally near, one that still lacks a value is the likelier.
        known.sort((a, b) -> Boolean.compare(bound.contains(a), bound.contains(b)));
        String hint = Spelling.nearest(name, known)
                .map(meant -> "did you mean " + meant + "?")
                .orElse("it has no inputs or params");
        throw problem("the formula does not use the binding " + name, null, hint);
    }

    private Layout layoutAsRead(FreeName free, ArrayBinding bound) {
        Layout layout = bound.layout();
        if (shape(free.name(), layout).size() != 2
                || !layout.shape().contains(1L)
                || !free.subscriptCounts().contains(1)) {
            return layout;
        }
        int axis = layout.shape().get(1) == 1 ? 0 : 1;
        if (free.subscriptCounts().contains(2)) {
            vectorAxes.put(free.name(), axis);
            return layout;
        }
        return layout.at(1 - axis, 0);
    }

    boolean isComplex(String name) {
        return isBound(name) && bindings.get(name) instanceof ArrayBinding array && array.isComplex();
    }

    /** Without the axis of a complex array's parts. */
    List<Long> shape(String name, Layout layout) {
        return layout.shape().subList(0, layout.rank() - (isComplex(name) ? 1 : 0));
    }

    /** A find becomes an input when a statement first reads it, which takes its run. */
    void addFind(String name, long columns, LongSupplier run) {
        unreadFinds.put(name, () -> Layout.rowMajor(Element.I64, List.of(run.getAsLong(), columns)));
    }

    List<Input> arrays() {
        return List.copyOf(arrays.values());
    }

    boolean isBound(String name) {
        return bindings.names().contains(name);
    }

    /** The array that a read with this many subscripts takes. */
    Input array(Name name, int subscripts) {
        List<Long> shape = shape(name);
        Input input = arrays.get(name.text());
        if (input == null
                || (subscripts != shape.size() && !(subscripts == 1 && vectorAxes.containsKey(name.text())))) {
            String given = subscripts == 1 ? "1 subscript" : subscripts + " subscripts";
            throw problem(name.text() + " has shape " + shape + ", but is read with " + given, name.span(), null);
        }
        return input;
    }

    /** The axis that {@code len(x)} measures, and that a lone subscript runs along. */
    int leadingAxis(String name) {
        return vectorAxes.getOrDefault(name, 0);
    }

    List<Long> shape(Name name) {
        Supplier<Layout> find = unreadFinds.remove(name.text());
        if (find != null) {
            arrays.put(name.text(), new Input(arrays.size(), name.text(), find.get()));
        }
        Input input = arrays.get(name.text());
        if (input != null) {
            return shape(name.text(), input.layout());
        }
        return switch (binding(name)) {
            case ArrayBinding array -> shape(name.text(), array.layout());
            case ScalarBinding scalar ->
                throw problem(
                        name.text() + " is used as an array, but is bound to the scalar " + scalar.value(),
                        name.span(),
                        null);
        };
    }

    /** The sort of a scalar input or a param that has this value. It is weak unless its binding keeps its type. */
    Sort sortOf(String name, Value value) {
        if (isBound(name) && bindings.get(name) instanceof ArrayBinding array && array.isTypedScalar()) {
            // A param may have made a real of an integer, or an integer of a bool.
            return Sort.of(array.layout().element()).join(Sort.weak(value.type()));
        }
        return Sort.weak(value.type());
    }

    /** A real comes back as f64, which holds any. */
    Value scalar(Name name) {
        return scalars.computeIfAbsent(name.text(), _ -> {
            Value value = switch (binding(name)) {
                case ScalarBinding scalar -> scalar.value();
                case ArrayBinding array -> onlyElement(name, array.layout());
            };
            return value.type().isReal() ? Value.real(Type.F64, value.asDouble()) : value;
        });
    }

    /** A scalar, or one part of it. One that is also subscripted is read as an element, so that a {@code grad} sees both uses. */
    Term scalarTerm(Name name, String part, Value value) {
        Input input = variables.contains(name.text()) ? arrays.get(name.text()) : null;
        if (input == null) {
            return new Term.Scalar(part, value, name.span());
        }
        List<Term> zeros = Collections.nCopies(shape(name).size(), new Term.Literal(Value.of(0), name.span()));
        Reading element = Reading.of(input, isComplex(name.text()), zeros, name.span());
        return Typed.weak(part.equals(name.text()) ? element.term() : Objects.requireNonNull(element.imaginary()))
                .as(value.type());
    }

    Complex complexScalar(Name name) {
        Value real = scalar(name);
        String imaginary = name.text() + Bindings.IMAGINARY;
        Complex weak = new Complex(
                new Real(scalarTerm(name, name.text(), real)),
                new Real(scalarTerm(
                        name,
                        imaginary,
                        Value.real(Type.F64, bindings.element(imaginary).asDouble()))),
                Complex.Parts.BOTH,
                Sort.WEAK_REAL,
                name.span());
        return Complex.of(weak, sortOf(name.text(), real), name.span());
    }

    /** The bits of a scalar binding that is a uint64. */
    OptionalLong unsignedScalar(String name) {
        if (isBound(name)
                && bindings.get(name) instanceof ArrayBinding array
                && array.layout().element() == Element.U64
                && isScalar(array.layout().shape())) {
            return OptionalLong.of(bindings.element(name).bits());
        }
        return OptionalLong.empty();
    }

    private Value onlyElement(Name name, Layout layout) {
        List<Long> shape = shape(name.text(), layout);
        if (!isScalar(shape)) {
            throw problem(
                    name.text() + " has shape " + shape + ", but is used as a scalar",
                    name.span(),
                    "an array is read with subscripts, as in " + name.text() + "[i]");
        }
        Value value = bindings.element(name.text());
        if (layout.element() == Element.U64 && value.bits() < 0) {
            throw Faults.overflow(name.span());
        }
        return value;
    }

    private static boolean isScalar(List<Long> shape) {
        return shape.size() <= 2 && shape.stream().allMatch(length -> length == 1);
    }

    private Bindings.Binding binding(Name name) {
        if (!isBound(name.text())) {
            throw problem("input " + name.text() + " is not bound", name.span(), null);
        }
        return bindings.get(name.text());
    }

    private static Problem problem(String message, @Nullable Span span, @Nullable String hint) {
        return new Problem(Problem.Kind.INPUT, message, span, hint);
    }
}
