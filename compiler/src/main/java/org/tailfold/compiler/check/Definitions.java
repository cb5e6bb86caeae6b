package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Definition;

/** The statements that have been checked so far. */
final class Definitions {
    private final List<Definition> inOrder = new ArrayList<>();
    private final Map<String, Named> named = new HashMap<>();
    private final Map<Definition, Definition> twins = new HashMap<>();
    private final Map<String, Value> params = new HashMap<>();

    /** If it is complex, the definition is its real part. */
    record Named(Definition definition, @Nullable Definition imaginary, Complex.Parts parts, Sort sort) {}

    void add(Definition definition, Sort sort) {
        inOrder.add(definition);
        named.put(definition.name(), new Named(definition, null, Complex.Parts.REAL, sort));
    }

    void addComplex(Definition real, Definition imaginary, Complex.Parts parts, Sort sort) {
        inOrder.addAll(List.of(real, imaginary));
        named.put(real.name(), new Named(real, imaginary, parts, sort));
    }

    /** Adds a definition that the checker derives, and that the text cannot name. */
    void addDerived(Definition definition) {
        inOrder.add(definition);
    }

    /** A derived one that means the same as another, in a wider type. */
    void addTwin(Definition original, Definition twin) {
        addDerived(twin);
        twins.put(original, twin);
    }

    @Nullable
    Definition twinOf(Definition original) {
        return twins.get(original);
    }

    /** A definition, and its twin if it has one. */
    List<Definition> withTwin(Definition definition) {
        return Stream.concat(Stream.of(definition), Stream.ofNullable(twins.get(definition)))
                .toList();
    }

    void addParam(String name, Value value) {
        params.put(name, value);
    }

    @Nullable
    Named get(String name) {
        return named.get(name);
    }

    @Nullable
    Value param(String name) {
        return params.get(name);
    }

    Set<String> names() {
        Set<String> names = new TreeSet<>(named.keySet());
        names.addAll(params.keySet());
        return names;
    }

    List<Definition> inOrder() {
        return List.copyOf(inOrder);
    }
}
