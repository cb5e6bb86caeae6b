package org.tailfold.compiler.check;

import java.util.List;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;

/** Arrays' lengths, and the ranges that indices take from them. */
final class Shapes {
    private final Inputs inputs;
    private final Definitions definitions;

    private record AxisOf(Array array, int axis, Subscript read) {
        Extent extent() {
            return Extent.of(array, axis);
        }

        String description() {
            String name = read.subscripts().size() == 1 ? array.name() : "axis " + axis + " of " + array.name();
            boolean isPlain = extent().count() == 0 || (extent().start() == 0 && extent().step() == 1);
            return name + " has length " + extent().count() + (isPlain ? "" : " (" + extent() + ")");
        }
    }

    Shapes(Inputs inputs, Definitions definitions) {
        this.inputs = inputs;
        this.definitions = definitions;
    }

    Term length(Name array, long axis, Span span) {
        Definitions.Named named = definitions.get(array.text());
        List<Long> shape =
                named == null ? inputs.shape(array) : named.definition().shape();
        if (axis < 0 || axis >= shape.size()) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    array.text() + " has shape " + shape + ", and so no axis " + axis,
                    span,
                    "axes count from 0");
        }
        String name = "len(" + array.text() + (axis == 0 ? "" : ", " + axis) + ")";
        return new Term.Scalar(name, Value.of(shape.get((int) axis)), span);
    }

    Index infer(Name name, List<LoneSubscripts.Use> uses) {
        if (uses.isEmpty()) {
            String index = name.text();
            throw new Problem(
                    Problem.Kind.FORMULA,
                    "index " + index + " has no range",
                    name.span(),
                    "give it one, as in " + index + " in 0..<len(x), or let it subscript an axis alone, as in x["
                            + index + "]");
        }
        AxisOf first = axisOf(uses.getFirst());
        for (LoneSubscripts.Use use : uses) {
            AxisOf other = axisOf(use);
            if (!first.extent().hasSameValuesAs(other.extent())) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        "index " + name.text() + " has two ranges: " + first.description() + ", but "
                                + other.description(),
                        use.read().span(),
                        "to cover part of an axis, give the index a range");
            }
        }
        Span span = name.span();
        if (first.array() instanceof Definition definition) {
            Index model = definition.axes().get(first.axis()).index();
            return new Index(name.text(), model.first(), model.bound(), model.includesBound(), model.step(), span);
        }
        Term length = length(first.read().array(), first.axis(), span);
        return new Index(
                name.text(),
                new Term.Literal(Value.of(0), span),
                length,
                false,
                new Term.Literal(Value.of(1), span),
                span);
    }

    private AxisOf axisOf(LoneSubscripts.Use use) {
        Subscript read = use.read();
        Definitions.Named named = definitions.get(read.array().text());
        if (named != null) {
            return new AxisOf(named.definition(), use.position(), read);
        }
        Input input = inputs.array(read.array(), read.subscripts().size());
        return new AxisOf(
                input, read.subscripts().size() == 1 ? inputs.leadingAxis(input.name()) : use.position(), read);
    }
}
