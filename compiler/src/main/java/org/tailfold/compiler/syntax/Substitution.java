package org.tailfold.compiler.syntax;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.syntax.Expression.Loop;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;

/**
 * A function's body at one call. Its own names move to new scopes, so its indices capture nothing in the arguments, and
 * the caller's indices nothing in the body.
 */
final class Substitution {
    private final IntSupplier newScope;
    private final Map<Integer, Integer> scopes = new HashMap<>();

    private Substitution(IntSupplier newScope) {
        this.newScope = newScope;
    }

    static Expression of(Expression body, Map<String, Expression> arguments, IntSupplier newScope) {
        return new Substitution(newScope).in(body, arguments);
    }

    private Expression in(Expression expression, Map<String, Expression> arguments) {
        return switch (expression) {
            case Expression.IntegerNumber _, Expression.RealNumber _ -> expression;
            case Name name -> arguments.containsKey(name.key()) ? arguments.get(name.key()) : moved(name);
            case Subscript read -> in(read, arguments);
            case Expression.Has has -> new Expression.Has(in(has.read(), arguments), has.span());
            case Expression.Padded padded ->
                new Expression.Padded(in(padded.read(), arguments), in(padded.fallback(), arguments), padded.span());
            case Expression.Length length ->
                new Expression.Length(
                        array(length.array(), arguments),
                        length.axis().map(axis -> in(axis, arguments)),
                        length.span());
            case Expression.Negation negation ->
                new Expression.Negation(in(negation.operand(), arguments), negation.span());
            case Expression.Not not -> new Expression.Not(in(not.operand(), arguments), not.span());
            case Expression.Binary binary ->
                new Expression.Binary(
                        binary.operator(), in(binary.left(), arguments), in(binary.right(), arguments), binary.span());
            case Expression.Call call ->
                new Expression.Call(call.function(), in(call.arguments(), arguments), call.span());
            case Expression.Reducer reducer ->
                new Expression.Reducer(reducer.reduction(), in(reducer.loop(), arguments), reducer.span());
            case Expression.Find find -> new Expression.Find(in(find.loop(), arguments), find.span());
        };
    }

    private List<Expression> in(List<Expression> expressions, Map<String, Expression> arguments) {
        return expressions.stream().map(each -> in(each, arguments)).toList();
    }

    private Subscript in(Subscript read, Map<String, Expression> arguments) {
        return new Subscript(array(read.array(), arguments), in(read.subscripts(), arguments), read.span());
    }

    /** An index hides a parameter of its name, from after its own range. */
    private Loop in(Loop loop, Map<String, Expression> arguments) {
        Map<String, Expression> visible = new HashMap<>(arguments);
        List<IndexDeclaration> indices = new ArrayList<>();
        for (IndexDeclaration index : loop.indices()) {
            indices.add(new IndexDeclaration(
                    moved(index.name()),
                    index.range()
                            .map(range -> new IndexDeclaration.Range(
                                    in(range.first(), visible),
                                    in(range.bound(), visible),
                                    range.includesBound(),
                                    range.step().map(step -> in(step, visible)),
                                    range.firstText(),
                                    range.stepText()))));
            visible.remove(index.name().key());
        }
        return new Loop(
                List.copyOf(indices), loop.filter().map(filter -> in(filter, visible)), in(loop.bodies(), visible));
    }

    private Name array(Name name, Map<String, Expression> arguments) {
        Expression given = in(name, arguments);
        if (given instanceof Name array) {
            return array;
        }
        throw new Problem(
                Problem.Kind.FORMULA,
                "the function reads " + name.text() + " as an array, so this must be an array's name",
                given.span());
    }

    private Name moved(Name name) {
        return new Name(name.text(), scopes.computeIfAbsent(name.scope(), _ -> newScope.getAsInt()), name.span());
    }
}
