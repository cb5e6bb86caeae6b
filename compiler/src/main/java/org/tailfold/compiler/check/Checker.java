package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Excerpt;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.IndexDeclaration;
import org.tailfold.compiler.syntax.Script;
import org.tailfold.compiler.syntax.Statement;

/** Checks a script against its bindings, a statement at a time. */
public final class Checker {
    private final Inputs inputs;
    private final Definitions definitions = new Definitions();
    private final FixedValues fixed;
    private final GradientCalls gradients;
    private final Expressions expressions;
    private final Resolver resolver;
    private final List<Search> searches = new ArrayList<>();

    private Checker(Script script, Bindings bindings, Resolver resolver) {
        inputs = new Inputs(script, bindings);
        fixed = new FixedValues(script, inputs::arrays, resolver);
        this.resolver = resolver;
        gradients = new GradientCalls(script, inputs, definitions, fixed);
        expressions = new Expressions(inputs, definitions, fixed, gradients);
    }

    /**
     * The formula's inputs are the bound arrays that it subscripts, and then the finds that it reads. For a very deep script, the bindings and the
     * resolver are called on another thread; see {@link DeepStack}.
     */
    public static CheckedScript check(Script script, Bindings bindings, Resolver resolver) {
        return DeepStack.call(script.depth(), () -> new Checker(script, bindings, resolver).checked(script));
    }

    private CheckedScript checked(Script script) {
        for (Statement statement : script.statements()) {
            switch (statement) {
                case Statement.Param param -> definitions.addParam(param.name().text(), valueOf(param));
                case Statement.Assignment assignment -> {
                    if (assignment.body() instanceof Expression.Find find) {
                        defineFind(assignment, expressions.find(find));
                    } else {
                        define(assignment);
                        gradients.noteEndOf(assignment.name().text());
                    }
                }
            }
        }
        Formula formula = new Formula(inputs.arrays(), definitions.inOrder());
        formula.outputs().forEach(new CertainFaults(fixed)::check);
        return new CheckedScript(formula, List.copyOf(searches), script.outputNames(), gradients.derivation());
    }

    private Value valueOf(Statement.Param param) {
        if (!inputs.isBound(param.name().text())) {
            return param.initial();
        }
        if (inputs.isComplex(param.name().text())) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "the param " + param.name().text() + " is bound to a complex number",
                    param.name().span(),
                    "only an input can be complex: remove this statement");
        }
        Value bound = inputs.scalar(param.name());
        if (param.initial().type().isReal() || bound.type().isReal()) {
            return Value.real(Type.F64, bound.asDouble());
        }
        return Value.of(bound.bits());
    }

    private void define(Statement.Assignment assignment) {
        List<Definition.Axis> axes = new ArrayList<>();
        OwnReads own = new OwnReads(assignment.name().text(), axes, fixed);
        expressions.begin(own);
        for (IndexDeclaration declaration : assignment.indices()) {
            axes.add(axis(expressions.index(declaration, List.of(), List.of(assignment.body()))));
        }
        Operand body = own.body(() -> expressions.checkBody(
                assignment.body(), axes.stream().map(Definition.Axis::index).toList()));
        expressions.end();
        switch (body) {
            case Typed real -> definitions.add(definition(assignment, axes, real.term()), real.sort());
            case Complex z ->
                definitions.addComplex(
                        definition(assignment, axes, z.re().term()),
                        definition(assignment, axes, z.im().term()),
                        z.parts(),
                        z.sort());
        }
    }

    private static Definition definition(Statement.Assignment assignment, List<Definition.Axis> axes, Term body) {
        return new Definition(
                assignment.name().text(),
                axes,
                body,
                assignment.isOutput(),
                assignment.name().span());
    }

    private void defineFind(Statement.Assignment assignment, Term.Reduce count) {
        Search search = Excerpt.search(
                assignment.name().text(),
                count.indices(),
                count.bodies().getFirst(),
                assignment.name().span(),
                inputs.arrays());
        if (assignment.isOutput()) {
            new CertainFaults(fixed).check(count);
            searches.add(search);
        }
        inputs.addFind(search.name(), search.indices().size(), () -> {
            new CertainFaults(fixed).check(count);
            return resolver.find(search);
        });
    }

    private Definition.Axis axis(Index written) {
        Term first = fixed.withoutReads(written.first());
        Term bound = fixed.withoutReads(written.bound());
        Term step = fixed.withoutReads(written.step());
        Index index = new Index(written.name(), first, bound, written.includesBound(), step, written.span());
        long stride = fixed.valueOf(step).bits();
        if (stride < 1) {
            throw Faults.stepBelowOne(index, stride);
        }
        try {
            Extent extent = Extent.between(
                    fixed.valueOf(first).bits(), fixed.valueOf(bound).bits(), index.includesBound(), stride);
            return new Definition.Axis(index, extent.start(), extent.step(), extent.count());
        } catch (ArithmeticException _) {
            throw new Problem(
                    Problem.Kind.DATA,
                    "the range of " + index.name() + " is too large: its length overflows 64 bits",
                    index.span());
        }
    }
}
