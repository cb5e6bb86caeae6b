package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;
import org.tailfold.compiler.syntax.IndexDeclaration;

/** Finds the axes that an index subscripts alone, from which it takes its range if it has none. */
final class LoneSubscripts {
    private final String index;
    private final @Nullable String statement;
    private final List<Use> plain = new ArrayList<>();
    private final List<Use> withinGuardedReads = new ArrayList<>();

    record Use(Subscript read, int position) {}

    private LoneSubscripts(String index, @Nullable String statement) {
        this.statement = statement;
        this.index = index;
    }

    /**
     * The read that {@code has} or {@code ??} guards never counts. A read among its subscripts, as in
     * {@code x[at[i]] ?? 0}, counts only if no other does.
     *
     * @param later the indices that follow this one in its list
     * @param statement the one that is being defined, whose reads of itself never count
     */
    static List<Use> of(
            String index, List<IndexDeclaration> later, List<Expression> bodies, @Nullable String statement) {
        LoneSubscripts search = new LoneSubscripts(index, statement);
        search.visitLoop(later, bodies, search.plain);
        return search.plain.isEmpty() ? search.withinGuardedReads : search.plain;
    }

    private void visitLoop(List<IndexDeclaration> indices, List<Expression> inner, List<Use> found) {
        for (IndexDeclaration declaration : indices) {
            visitAll(declaration.parts(), found);
            if (declaration.name().key().equals(index)) {
                return;
            }
        }
        visitAll(inner, found);
    }

    private void visitAll(List<Expression> expressions, List<Use> found) {
        for (Expression expression : expressions) {
            visit(expression, found);
        }
    }

    private void visit(Expression expression, List<Use> found) {
        if (expression instanceof Expression.Reducer reducer) {
            visitLoop(reducer.loop().indices(), reducer.loop().inner(), found);
        } else if (expression instanceof Expression.Has has) {
            visitAll(has.read().subscripts(), withinGuardedReads);
        } else if (expression instanceof Expression.Padded padded) {
            visitAll(padded.read().subscripts(), withinGuardedReads);
            visit(padded.fallback(), found);
        } else {
            if (expression instanceof Subscript read && !read.array().text().equals(statement)) {
                collect(read, found);
            }
            visitAll(expression.parts(), found);
        }
    }

    private void collect(Subscript read, List<Use> found) {
        for (int position = 0; position < read.subscripts().size(); position++) {
            if (read.subscripts().get(position) instanceof Name name
                    && name.key().equals(index)) {
                found.add(new Use(read, position));
            }
        }
    }
}
