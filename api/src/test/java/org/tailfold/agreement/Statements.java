package org.tailfold.agreement;

import java.util.List;
import java.util.Objects;

/** Makes up a formula of a few lets and outputs that read each other. */
final class Statements {
    private final Draft draft;
    private final Reads reads;
    private final Indices indices;
    private final Expressions expressions;

    Statements(Draft draft) {
        this.draft = draft;
        this.reads = new Reads(draft);
        this.indices = new Indices(draft);
        this.expressions = new Expressions(draft, reads, indices);
    }

    Example example() {
        int count = draft.pick(1, 1, 2, 2, 3, 4, 5);
        for (int number = 1; number <= count; number++) {
            statement(number == count || draft.oneIn(2), false);
        }
        return draft.example();
    }

    /** The first statement reads itself, and later ones may. */
    Example withRecurrences() {
        int count = draft.between(1, 4);
        for (int number = 1; number <= count; number++) {
            statement(number == count || draft.oneIn(4), number == 1 || draft.oneIn(3));
        }
        return draft.example();
    }

    private void statement(boolean isOutput, boolean readsItself) {
        Scope scope = new Scope(List.of(), draft.pick(5_000L, 5_000L, 40_000L), draft.between(1, 3));
        for (int rank = readsItself ? draft.pick(1, 2, 2, 3) : draft.pick(0, 0, 1, 1, 1, 1, 2, 2, 3);
                rank > 0;
                rank--) {
            scope = scope.with(indices.fixed(scope));
        }
        boolean isReadable = !isOutput || draft.oneIn(2);
        Piece body = expressions.body(scope, isReadable || readsItself);
        List<String> declarations =
                scope.indices().stream().map(Index::shortestDeclaration).toList();
        String name = draft.name(isOutput ? "r" : "t");
        if (readsItself) {
            body = new OwnReads(draft, name, scope.indices()).around(body);
        }
        String rest = (declarations.isEmpty() ? "" : declarations.toString()) + " = " + body;
        if (isOutput) {
            draft.output(name, rest, Example.Tolerance.absolute(body.error()));
        } else {
            draft.statement("let " + name + rest);
        }
        if (isReadable) {
            reads.addDefinition(
                    body.named(name),
                    scope.indices().stream()
                            .map(index -> Objects.requireNonNull(index.range))
                            .toList());
        }
    }
}
