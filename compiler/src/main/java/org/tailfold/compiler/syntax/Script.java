package org.tailfold.compiler.syntax;

import java.util.List;
import java.util.Set;
import org.tailfold.compiler.error.Span;

/** A parsed formula that has passed every check that needs no bindings. Immutable. */
public final class Script {
    private final String text;
    private final List<Statement> statements;
    private final List<Span> functions;
    private final Set<String> functionNames;
    private final List<FreeName> freeNames;
    private final int depth;
    private final boolean isRandom;
    private final Set<String> variables;

    Script(
            String text,
            List<Statement> statements,
            Functions functions,
            List<FreeName> freeNames,
            int depth,
            boolean isRandom,
            Set<String> variables) {
        this.variables = Set.copyOf(variables);
        this.text = text;
        this.statements = List.copyOf(statements);
        this.functions = List.copyOf(functions.definitions());
        this.functionNames = Set.copyOf(functions.names());
        this.freeNames = List.copyOf(freeNames);
        this.depth = depth;
        this.isRandom = isRandom;
    }

    /**
     * A name that the formula uses and does not define.
     *
     * @param span its first use
     * @param subscriptCounts how many subscripts it is read with, 0 included; empty if only {@code len} takes it
     * @param isConstant whether it stands for a constant unless it is bound
     */
    public record FreeName(String name, Span span, Set<Integer> subscriptCounts, boolean isConstant) {}

    public String text() {
        return text;
    }

    public List<Statement> statements() {
        return statements;
    }

    /** Whether some text starts in a function's definition, and so may mean something else at each call. */
    public boolean isInFunction(Span span) {
        return functions.stream().anyMatch(own -> own.start() <= span.start() && span.start() < own.end());
    }

    public boolean definesFunction(String name) {
        return functionNames.contains(name);
    }

    /** In the order of their first use. */
    public List<FreeName> freeNames() {
        return freeNames;
    }

    /** The longest chain of operations, counted through definitions. */
    public int depth() {
        return depth;
    }

    /** Whether it calls {@code rand} or {@code randn}. */
    public boolean isRandom() {
        return isRandom;
    }

    /** The inputs and params by which it differentiates. */
    public Set<String> variables() {
        return variables;
    }

    /** The names that must be bound, in the order of their first use. */
    public List<String> inputNames() {
        return freeNames.stream()
                .filter(free -> !free.isConstant())
                .map(FreeName::name)
                .toList();
    }

    public List<String> paramNames() {
        return statements.stream()
                .filter(statement -> statement instanceof Statement.Param)
                .map(statement -> statement.name().text())
                .toList();
    }

    /** Those of the finds, outputs or not. */
    public List<String> findNames() {
        return statements.stream()
                .filter(statement -> statement instanceof Statement.Assignment assignment
                        && assignment.body() instanceof Expression.Find)
                .map(statement -> statement.name().text())
                .toList();
    }

    public List<String> outputNames() {
        return statements.stream()
                .filter(statement -> statement instanceof Statement.Assignment assignment && assignment.isOutput())
                .map(statement -> statement.name().text())
                .toList();
    }
}
