package org.tailfold.compiler.check;

import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.gradient.Gradients;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.Script;

/** Checks a {@code grad}, and tells {@link Gradients} what it needs to know of the formula. */
final class GradientCalls implements Gradients.Values {
    private final Script script;
    private final Inputs inputs;
    private final Definitions definitions;
    private final FixedValues fixed;

    private final Set<String> taken = new HashSet<>();
    private final IdentityHashMap<Term, Long> found = new IdentityHashMap<>();
    private final Set<Definition> shown = new HashSet<>();
    private boolean isInStatement;
    private @Nullable Gradients gradients;

    GradientCalls(Script script, Inputs inputs, Definitions definitions, FixedValues fixed) {
        this.script = script;
        this.inputs = inputs;
        this.definitions = definitions;
        this.fixed = fixed;
    }

    /** By a complex input, the parts of the result are the derivatives by its parts. */
    Operand call(Typed of, Expression written, Operand variable, Span span) {
        Sort sort = variable.sort().real();
        return switch (variable) {
            case Typed real -> new Typed(derivative(of, written, real.term(), sort, span), sort);
            case Complex z ->
                Complex.of(z, sort, span)
                        .with(
                                new Real(derivative(of, written, z.re().term(), sort, span)),
                                new Real(derivative(of, written, z.im().term(), sort, span)));
        };
    }

    private Term derivative(Typed of, Expression written, Term variable, Sort sort, Span span) {
        Term bare = variable;
        while (bare instanceof Term.Convert || bare instanceof Term.Shared) {
            bare = Terms.parts(bare).getFirst();
        }
        boolean isInput =
                bare instanceof Term.Read read && read.array() instanceof Input input && inputs.isBound(input.name());
        if (!isInput && !(bare instanceof Term.Scalar)) {
            throw new Problem(
                    Problem.Kind.FORMULA,
                    fixed.textOf(written.span()) + " is no input or param, so grad cannot differentiate by it",
                    written.span(),
                    bare instanceof Term.Read
                            ? "for the derivative by a let, add an input of zeros to it, and differentiate by that"
                            : null);
        }
        if (gradients == null) {
            script.statements().forEach(statement -> taken.add(statement.name().text()));
            script.freeNames().forEach(free -> taken.add(free.name()));
            script.inputNames().stream()
                    .filter(inputs::isComplex)
                    .forEach(name -> taken.add(name + Bindings.IMAGINARY));
            gradients = new Gradients(this);
        }
        isInStatement = true;
        return gradients.of(of.term(), bare, sort.type(), span, let -> {
            definitions.addDerived(let);
            shown.add(let);
        });
    }

    /** After a statement is defined. */
    void noteEndOf(String name) {
        if (isInStatement) {
            Definitions.Named named = Objects.requireNonNull(definitions.get(name));
            shown.add(named.definition());
            Optional.ofNullable(named.imaginary()).ifPresent(shown::add);
        }
        isInStatement = false;
    }

    Derivation derivation() {
        if (shown.isEmpty()) {
            return Derivation.NONE;
        }
        Set<Array> realParts = new HashSet<>(inputs.arrays().stream()
                .filter(input -> inputs.isComplex(input.name()))
                .toList());
        Set<Definition> imaginaryParts = new HashSet<>();
        for (String name : definitions.names()) {
            Definitions.Named named = definitions.get(name);
            if (named != null && named.imaginary() != null) {
                realParts.addAll(definitions.withTwin(named.definition()));
                imaginaryParts.addAll(definitions.withTwin(named.imaginary()));
            }
        }
        return new Derivation(
                definitions().stream().filter(shown::contains).toList(), realParts, imaginaryParts, taken);
    }

    @Override
    public Optional<Long> atHand(Term term) {
        try {
            return LinearForm.constant(term, fixed);
        } catch (Problem _) {
            // The run reports it, if it gets there.
            return Optional.empty();
        }
    }

    @Override
    public long of(Term term) {
        return found.computeIfAbsent(term, _ -> fixed.byRun(term).bits());
    }

    @Override
    public boolean isVaried(Term term) {
        return Terms.within(term).stream()
                .anyMatch(part -> part instanceof Term.Scalar scalar
                        ? script.variables().contains(scalar.name())
                        : part instanceof Term.Read read
                                && read.array() instanceof Definition definition
                                && isVaried(definition.body()));
    }

    @Override
    public long dataSize() {
        return Stream.concat(
                        inputs.arrays().stream().map(input -> input.layout().shape()),
                        definitions().stream().filter(Definition::isOutput).map(Definition::shape))
                .mapToLong(shape -> shape.stream().reduce(1L, Layout::saturatedProduct))
                .reduce(1, Math::max);
    }

    @Override
    public boolean isTaken(String name) {
        return taken.contains(name);
    }

    @Override
    public List<Definition> definitions() {
        return definitions.inOrder();
    }
}
