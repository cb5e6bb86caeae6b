package org.tailfold;

import java.util.List;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Search;

/** What one output of a program looks like, for given bindings. */
public final class Output {
    private final String name;
    private final ElementType type;
    private final Layout rowMajor;
    private final List<Axis> axes;
    private final List<String> columns;
    private final boolean isShapeKnown;

    /** @param definition either part, if it is complex */
    Output(Definition definition, boolean isComplex) {
        this.name = definition.name();
        ElementType part = ElementType.of(definition.body().type().element());
        this.type = isComplex ? part.complexType() : part;
        this.rowMajor = Layouts.rowMajor(type, Layouts.toArray(definition.shape()));
        this.axes = definition.axes().stream().map(Axis::new).toList();
        this.columns = List.of();
        this.isShapeKnown = true;
    }

    /** A find before its run. */
    Output(Search search) {
        this(search.name(), search.indices().stream().map(Index::name).toList(), 0, false);
    }

    private Output(String name, List<String> columns, long rows, boolean isShapeKnown) {
        this.name = name;
        this.type = ElementType.I64;
        this.rowMajor = Layout.rowMajor(Element.I64, List.of(rows, (long) columns.size()));
        this.axes = List.of(new Axis("row", 0, 1, rows), new Axis("column", 0, 1, columns.size()));
        this.columns = columns;
        this.isShapeKnown = isShapeKnown;
    }

    private Output(Output other, List<Axis> axes) {
        this.name = other.name;
        this.type = other.type;
        this.rowMajor = other.rowMajor;
        this.axes = axes;
        this.columns = other.columns;
        this.isShapeKnown = other.isShapeKnown;
    }

    /** This output, where the indices of these names count samples at so many a second. Files then hold those axes in seconds. */
    public Output atRate(List<String> indices, double rate) {
        return new Output(
                this,
                axes.stream()
                        .map(axis -> indices.contains(axis.name()) ? axis.atRate(rate) : axis)
                        .toList());
    }

    /** This find after its run. */
    Output withRows(long rows) {
        return new Output(name, columns, rows, true);
    }

    public String name() {
        return name;
    }

    /** {@code BOOL}, {@code I64}, {@code F32}, {@code F64}, {@code C64} or {@code C128}. */
    public ElementType type() {
        return type;
    }

    /** Empty for a scalar. */
    public long[] shape() {
        return axes.stream().mapToLong(Axis::length).toArray();
    }

    public List<Axis> axes() {
        return axes;
    }

    /** For a {@code find}, the index that each column holds. Empty for any other output. */
    public List<String> columns() {
        return columns;
    }

    /**
     * False if only the run tells the length of axis 0, as for a {@code find}. That length then reads as 0, and no
     * tensor can be passed for the output. Always true in {@link Results}.
     */
    public boolean isShapeKnown() {
        return isShapeKnown;
    }

    /** The size of its elements together, or {@code Long.MAX_VALUE} if that is larger. */
    public long bytes() {
        return rowMajor.denseBytes();
    }

    @Override
    public String toString() {
        return name + ": " + (isShapeKnown ? Layouts.describe(type, rowMajor) : "i64[?, " + columns.size() + "]");
    }

    /** Of the parts, if it is complex. */
    Layout rowMajor() {
        return rowMajor;
    }
}
