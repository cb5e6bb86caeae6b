package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;

/** A value to store in one element. */
public record Write(Buffer buffer, List<Expr> subscripts, Expr value) {
    public Write {
        value = value.to(buffer.loadedType());
    }

    /** The element, as a load. */
    public LoadNode place() {
        return new LoadNode(buffer, value.graph().bool(true), subscripts);
    }

    /** The subscripts, then the value. */
    public List<Expr> parts() {
        return Stream.concat(subscripts.stream(), Stream.of(value)).toList();
    }

    public static List<Expr> parts(List<Write> writes) {
        return writes.stream().flatMap(write -> write.parts().stream()).toList();
    }

    public static List<Write> replacing(List<Write> writes, Map<Expr, Expr> replacements) {
        return withParts(writes, Walk.replace(parts(writes), replacements));
    }

    /** The same writes with other parts, taken from the front of the list. */
    public static List<Write> withParts(List<Write> writes, List<Expr> parts) {
        List<Write> changed = new ArrayList<>();
        int at = 0;
        for (Write write : writes) {
            int end = at + write.subscripts.size();
            changed.add(new Write(write.buffer, parts.subList(at, end), parts.get(end)));
            at = end + 1;
        }
        return changed;
    }
}
