package org.tailfold.compiler.syntax;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Script.FreeName;
import org.tailfold.compiler.syntax.Statement.Assignment;

/**
 * Works out what each name refers to, and refuses the uses that no binding could make right. It keeps its own stack,
 * because it is the pass that finds out how deep the tree is.
 */
final class NameCheck {
    /** Stands in for a count of subscripts where {@code len} takes the name. */
    private static final int MEASURED = -1;

    /** What a {@code grad} counts as, since its term is deeper than its text. */
    private static final int GRADIENT_DEPTH = 200;

    private final Map<String, Statement> statements = new HashMap<>();
    /** Holds the statements that have been checked, which are the ones that may be read. */
    private final Map<String, Integer> depths = new HashMap<>();

    private final Map<String, FreeName> freeNames = new LinkedHashMap<>();
    private final Deque<Visit> pending = new ArrayDeque<>();
    private final Set<String> functions;
    private final Set<String> variables = new HashSet<>();
    private boolean isRandom;

    /** The indices in sight. A definition's ranges see its other indices only to refuse them. */
    private record Scope(
            String index, boolean isUsable, @Nullable Scope outer) {}

    private record Visit(Expression expression, @Nullable Scope scope, int depth) {}

    private NameCheck(Set<String> functions) {
        this.functions = functions;
    }

    static Script script(String text, List<Statement> statements, Functions functions) {
        NameCheck check = new NameCheck(functions.names());
        statements.forEach(check::declare);
        int deepest = 0;
        for (Statement statement : statements) {
            int depth = statement instanceof Assignment assignment ? check.depthOf(assignment) : 1;
            check.depths.put(statement.name().text(), depth);
            deepest = Math.max(deepest, depth);
        }
        Script script = new Script(
                text,
                statements,
                functions,
                List.copyOf(check.freeNames.values()),
                deepest,
                check.isRandom,
                check.variables);
        if (script.outputNames().isEmpty()) {
            Span span = statements.isEmpty()
                    ? new Span(0, 0)
                    : statements.getLast().name().span();
            throw problem(
                    "the formula has no output", span, "an output is a statement without let: total = sum(i: x[i])");
        }
        return script;
    }

    private void declare(Statement statement) {
        Name name = statement.name();
        if (statements.putIfAbsent(name.text(), statement) != null || functions.contains(name.text())) {
            throw problem(name.text() + " is defined twice", name.span(), null);
        }
    }

    private int depthOf(Assignment assignment) {
        schedule(assignment);
        int deepest = 0;
        while (!pending.isEmpty()) {
            Visit visit = pending.pop();
            deepest = Math.max(deepest, visit.depth() + check(visit, assignment));
            if (deepest > Limits.DEPTH) {
                throw problem(
                        assignment.name().text() + " chains more than " + Limits.DEPTH + " operations",
                        assignment.name().span(),
                        "put the terms in an array, and use a reducer");
            }
        }
        return deepest;
    }

    private void schedule(Assignment assignment) {
        requireDistinct(assignment.indices());
        List<Visit> visits = new ArrayList<>();
        Scope inner = null;
        for (IndexDeclaration index : assignment.indices()) {
            Scope others = null;
            for (IndexDeclaration other : assignment.indices()) {
                if (!other.name().equals(index.name())) {
                    others = new Scope(other.name().key(), false, others);
                }
            }
            addVisits(visits, index.parts(), others, 1);
            inner = new Scope(index.name().key(), true, inner);
        }
        visits.add(new Visit(assignment.body(), inner, 1));
        visits.reversed().forEach(pending::push);
    }

    /** Schedules the node's parts, and returns the depth of the definition that it reads, if any. */
    private int check(Visit visit, Assignment current) {
        Expression expression = visit.expression();
        if (expression instanceof Expression.Reducer reducer) {
            schedule(reducer.loop(), visit);
            return 0;
        }
        if (expression instanceof Expression.Find find) {
            if (visit.depth() > 1 || !current.indices().isEmpty()) {
                throw problem("find must be a whole statement", find.span(), "write hits = find(i: x[i] > 0)");
            }
            schedule(find.loop(), visit);
            return 0;
        }
        isRandom |=
                expression instanceof Expression.Call call && call.function().isRandom();
        // min and max of many arguments become a chain of calls.
        int levels =
                expression instanceof Expression.Call call ? call.arguments().size() : 1;
        if (expression instanceof Expression.Call call && call.function() == Builtin.GRAD) {
            Expression variable = call.arguments().getLast();
            variables.add((variable instanceof Expression.Subscript read ? read.array() : (Name) variable).text());
            levels = GRADIENT_DEPTH;
        }
        for (Expression part : expression.parts().reversed()) {
            pending.push(new Visit(part, visit.scope(), visit.depth() + levels));
        }
        if (expression instanceof Expression.Subscript read) {
            return use(read.array(), read.subscripts().size(), visit.scope(), current);
        }
        if (expression instanceof Expression.Length length) {
            return use(length.array(), MEASURED, visit.scope(), current);
        }
        return expression instanceof Name name ? use(name, 0, visit.scope(), current) : 0;
    }

    private void schedule(Expression.Loop loop, Visit outer) {
        requireDistinct(loop.indices());
        List<Visit> visits = new ArrayList<>();
        Scope scope = outer.scope();
        int depth = outer.depth() + loop.indices().size();
        for (IndexDeclaration index : loop.indices()) {
            addVisits(visits, index.parts(), scope, depth);
            scope = new Scope(index.name().key(), true, scope);
        }
        addVisits(visits, loop.inner(), scope, depth);
        visits.reversed().forEach(pending::push);
    }

    private static void addVisits(List<Visit> visits, List<Expression> expressions, @Nullable Scope scope, int depth) {
        for (Expression expression : expressions) {
            visits.add(new Visit(expression, scope, depth));
        }
    }

    private int use(Name name, int subscripts, @Nullable Scope innermost, Assignment current) {
        for (Scope scope = innermost; scope != null; scope = scope.outer()) {
            if (scope.index().equals(name.key())) {
                useIndex(name, subscripts, scope, current);
                return 0;
            }
        }
        if (functions.contains(name.text())) {
            throw problem(name.text() + " is a function", name.span(), "call it, as in " + name.text() + "(x)");
        }
        Statement statement = statements.get(name.text());
        if (statement == null) {
            useFreeName(name, subscripts);
            return 0;
        }
        Integer depth = depths.get(name.text());
        // A function reads only the statements before its own.
        boolean isLater = statement.name().span().start() > name.span().start();
        if (depth == null && !isLater && subscripts > 0 && isInBody(innermost, current)) {
            depth = 0;
        }
        if (depth == null || isLater) {
            throw !isLater
                    ? problem(name.text() + " reads itself", name.span(), Recurrence.RULE)
                    : problem(name.text() + " is read before it is defined", name.span(), "move its statement up");
        }
        requireRank(name, subscripts, statement instanceof Assignment assignment ? rank(assignment) : 0);
        return depth;
    }

    /** Whether the statement's own indices are in sight, as they are not in its ranges. */
    private static boolean isInBody(@Nullable Scope scope, Assignment current) {
        while (scope != null && scope.outer() != null) {
            scope = scope.outer();
        }
        return scope != null
                && scope.isUsable()
                && !current.indices().isEmpty()
                && scope.index().equals(current.indices().getFirst().name().key());
    }

    private static void useIndex(Name name, int subscripts, Scope scope, Assignment current) {
        if (!scope.isUsable()) {
            throw problem(
                    "a range of " + current.name().text() + " depends on its index " + name.text(),
                    name.span(),
                    "a definition's ranges cannot depend on each other; use where(test, a, b) for a triangle");
        }
        if (subscripts != 0) {
            throw problem(name.text() + " is an index here, not an array", name.span(), null);
        }
    }

    private void useFreeName(Name name, int subscripts) {
        FreeName known = freeNames.get(name.text());
        if (known == null) {
            known = new FreeName(
                    name.text(),
                    name.span(),
                    Set.of(),
                    Constant.named(name.text()).isPresent());
        }
        Set<Integer> counts = new HashSet<>(known.subscriptCounts());
        if (subscripts != MEASURED) {
            counts.add(subscripts);
        }
        boolean isConstant = known.isConstant() && subscripts == 0;
        freeNames.put(name.text(), new FreeName(name.text(), known.span(), Set.copyOf(counts), isConstant));
    }

    private static int rank(Assignment assignment) {
        return assignment.body() instanceof Expression.Find
                ? 2
                : assignment.indices().size();
    }

    private static void requireRank(Name name, int subscripts, int rank) {
        if (rank == 0 && subscripts != 0) {
            throw problem(name.text() + " is a scalar, not an array", name.span(), null);
        }
        if (subscripts != MEASURED && subscripts != rank) {
            String needed = rank == 1 ? "1 subscript" : rank + " subscripts";
            throw problem(name.text() + " takes " + needed + ", not " + subscripts, name.span(), null);
        }
    }

    private static void requireDistinct(List<IndexDeclaration> indices) {
        Set<String> seen = new HashSet<>();
        for (IndexDeclaration index : indices) {
            if (!seen.add(index.name().key())) {
                throw problem(
                        "index " + index.name().text() + " is listed twice",
                        index.name().span(),
                        null);
            }
        }
    }

    private static Problem problem(String message, Span span, @Nullable String hint) {
        return new Problem(Problem.Kind.FORMULA, message, span, hint);
    }
}
