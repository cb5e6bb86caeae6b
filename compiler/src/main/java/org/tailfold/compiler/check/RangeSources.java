package org.tailfold.compiler.check;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.Expression.Subscript;
import org.tailfold.compiler.syntax.IndexDeclaration;
import org.tailfold.compiler.syntax.Script;
import org.tailfold.compiler.syntax.Statement;
import org.tailfold.compiler.syntax.Statement.Assignment;

/** Where a script's arrays get their ranges, as far as its text tells. */
public final class RangeSources {
    private final Script script;
    private final Map<String, Assignment> assignments = new HashMap<>();

    public sealed interface Source {}

    public record Written(IndexDeclaration.Range range) implements Source {}

    /** That of one subscript in a read of an input. */
    public record OfInput(String name, int position, int subscripts) implements Source {}

    /** That of a find, or none at all. */
    public record Unknown() implements Source {}

    public RangeSources(Script script) {
        this.script = script;
        for (Statement statement : script.statements()) {
            if (statement instanceof Assignment assignment) {
                assignments.put(assignment.name().text(), assignment);
            }
        }
    }

    /** One for each axis of a statement. */
    public List<Source> of(String name) {
        Assignment assignment = Objects.requireNonNull(assignments.get(name));
        return assignment.body() instanceof Expression.Find
                ? List.of(new Unknown(), new Unknown())
                : DeepStack.call(
                        script.depth(),
                        () -> IntStream.range(0, assignment.indices().size())
                                .mapToObj(axis -> of(assignment, axis))
                                .toList());
    }

    private Source of(Assignment assignment, int axis) {
        if (assignment.body() instanceof Expression.Find) {
            return new Unknown();
        }
        IndexDeclaration index = assignment.indices().get(axis);
        if (index.range().isPresent()) {
            return new Written(index.range().get());
        }
        List<LoneSubscripts.Use> uses = LoneSubscripts.of(
                index.name().key(),
                List.of(),
                List.of(assignment.body()),
                assignment.name().text());
        if (uses.isEmpty()) {
            return new Unknown();
        }
        Subscript read = uses.getFirst().read();
        int position = uses.getFirst().position();
        Assignment earlier = assignments.get(read.array().text());
        return earlier == null
                ? new OfInput(read.array().text(), position, read.subscripts().size())
                : of(earlier, position);
    }

    /** The names whose values, and not just shapes, a statement's range or a find may depend on. */
    public Set<String> deciding() {
        Deque<Expression> pending = new ArrayDeque<>();
        for (Assignment assignment : assignments.values()) {
            assignment.indices().forEach(index -> pending.addAll(index.parts()));
            if (assignment.body() instanceof Expression.Find) {
                pending.add(assignment.body());
            }
        }
        Set<String> names = new HashSet<>();
        while (!pending.isEmpty()) {
            Expression expression = pending.pop();
            pending.addAll(expression.parts());
            if ((expression instanceof Subscript read ? read.array() : expression) instanceof Expression.Name name
                    && names.add(name.text())) {
                Assignment read = assignments.get(name.text());
                if (read != null) {
                    pending.add(read.body());
                }
            }
        }
        return names;
    }
}
