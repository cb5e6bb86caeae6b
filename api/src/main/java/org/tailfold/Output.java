package org.tailfold;

import java.util.List;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.formula.Definition;

/** What one output of a program looks like, for given bindings. */
public final class Output {
    private final String name;
    private final Layout rowMajor;
    private final List<Axis> axes;

    Output(Definition definition) {
        this.name = definition.name();
        this.rowMajor = Layout.rowMajor(definition.body().type().element(), definition.shape());
        this.axes = definition.axes().stream().map(Axis::new).toList();
    }

    public String name() {
        return name;
    }

    /** {@code BOOL}, {@code I64}, {@code F32} or {@code F64}. */
    public ElementType type() {
        return ElementType.of(rowMajor.element());
    }

    /** Empty for a scalar. */
    public long[] shape() {
        return Layouts.toArray(rowMajor.shape());
    }

    public List<Axis> axes() {
        return axes;
    }

    /** The size of its elements together, or {@code Long.MAX_VALUE} if that is larger. */
    public long bytes() {
        return rowMajor.denseBytes();
    }

    @Override
    public String toString() {
        return name + ": " + Layouts.describe(rowMajor);
    }

    Layout rowMajor() {
        return rowMajor;
    }
}
