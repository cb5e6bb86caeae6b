package org.tailfold.compiler.loop;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;

/**
 * What some statements take from outside their kernel.
 *
 * @param arguments the known values that are no constants, in the order of first use
 */
public record Footprint(Set<Buffer> read, Set<Buffer> written, List<Expr> arguments) {
    /** Of these statements alone, not of those inside them. */
    public static Footprint of(List<Statement> statements) {
        Set<Buffer> read = new LinkedHashSet<>();
        Set<Buffer> written = new LinkedHashSet<>();
        List<Expr> arguments = new ArrayList<>();
        for (Expr node : Addressing.nodes(statements.stream()
                .flatMap(statement -> statement.reads().stream())
                .toList())) {
            if (node.head() instanceof Head.Load load) {
                read.add(load.buffer());
            } else if (node.isKnown() && !node.isConstant()) {
                arguments.add(node);
            }
        }
        for (Statement statement : statements) {
            if (statement instanceof Statement.Store store) {
                store.writes().forEach(write -> written.add(write.buffer()));
            } else if (statement instanceof Statement.FetchAdd add) {
                read.add(add.addition().buffer());
                written.add(add.addition().buffer());
            } else if (statement instanceof Statement.Atomic atomic) {
                read.add(atomic.operand().buffer());
                written.add(atomic.operand().buffer());
            } else if (statement instanceof Statement.WideLoad load) {
                read.add(load.buffer());
            }
        }
        return new Footprint(read, written, arguments);
    }

    public List<Buffer> buffers() {
        return Stream.concat(read.stream(), written.stream()).distinct().toList();
    }
}
