package org.tailfold.compiler.loop;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.stage.Write;

/** Code that runs once for each group, and on a GPU for each thread of the group. */
public final class Kernel {
    private final String name;
    private final Expr group;
    private final Expr thread;
    private final List<Statement> body;
    private final Set<Buffer> touched = new LinkedHashSet<>();
    private final Set<Buffer> read = new HashSet<>();
    private final Set<Buffer> written = new HashSet<>();
    private final List<Expr> arguments;

    /** The two variables number the group and the thread; their ranges give the launch's size. */
    public Kernel(String name, Expr group, Expr thread, List<Statement> body) {
        this.name = name;
        this.group = group;
        this.thread = thread;
        this.body = body;
        List<Expr> roots = new ArrayList<>(Statement.readsOf(body));
        Set<Expr> known = new LinkedHashSet<>();
        for (Expr node : Addressing.nodes(roots)) {
            if (node.head() instanceof Head.Load load) {
                read.add(load.buffer());
                touched.add(load.buffer());
            } else if (node.isKnown() && !node.isConstant()) {
                known.add(node);
            }
        }
        this.arguments = List.copyOf(known);
        Statement.flatten(body).forEach(this::noteBuffers);
    }

    private void noteBuffers(Statement statement) {
        List<Write> writes = List.of();
        if (statement instanceof Statement.Store store) {
            writes = store.writes();
        } else if (statement instanceof Statement.FetchAdd add) {
            writes = List.of(add.addition());
        } else if (statement instanceof Statement.WideLoad load) {
            read.add(load.buffer());
            touched.add(load.buffer());
        }
        for (Write write : writes) {
            written.add(write.buffer());
            touched.add(write.buffer());
        }
    }

    public String name() {
        return name;
    }

    public Expr group() {
        return group;
    }

    public Expr thread() {
        return thread;
    }

    public long groups() {
        return group.range().size();
    }

    public int groupSize() {
        return (int) thread.range().size();
    }

    public List<Statement> body() {
        return body;
    }

    /** The buffers that it is passed, in order. */
    public List<Buffer> buffers() {
        return touched.stream()
                .filter(buffer -> buffer.role() != Buffer.Role.LOCAL)
                .toList();
    }

    public List<Buffer> locals() {
        return touched.stream()
                .filter(buffer -> buffer.role() == Buffer.Role.LOCAL)
                .toList();
    }

    public boolean reads(Buffer buffer) {
        return read.contains(buffer);
    }

    public boolean writes(Buffer buffer) {
        return written.contains(buffer);
    }

    /** The known values that it is passed, in order. */
    public List<Expr> arguments() {
        return arguments;
    }

    /** Each argument's bits; those of an f32 are in the low half. */
    public long[] argumentBits() {
        return arguments.stream()
                .map(Expr::value)
                .mapToLong(value ->
                        value.type() == Type.F32 ? Float.floatToRawIntBits((float) value.asDouble()) : value.bits())
                .toArray();
    }
}
