package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.tailfold.ElementType;

/** Makes up reads of inputs and definitions, and guards those that might fall outside. */
final class Reads {
    private static final long MOST_ELEMENTS = 40_000;

    private final Draft draft;
    private final List<Table> tables = new ArrayList<>();

    /** An input or a definition; its element's text is its name. */
    private record Table(Piece element, List<Range> axes, boolean needsWidening) {}

    Reads(Draft draft) {
        this.draft = draft;
    }

    void addDefinition(Piece element, List<Range> axes) {
        // Listed often, since reads of definitions are what the rewrites work on.
        tables.addAll(Collections.nCopies(3, new Table(element, axes, false)));
    }

    Piece read(Piece.Kind kind, Scope scope, boolean mustBeExact) {
        List<Table> known = tables.stream()
                .filter(table -> table.element().kind() == kind
                        && !(mustBeExact && table.element().error() > 0))
                .toList();
        if (!known.isEmpty() && !draft.oneIn(3)) {
            Table table = draft.pick(known);
            return read(
                    table,
                    table.axes().stream().map(axis -> subscriptFor(axis, scope)).toList(),
                    scope);
        }
        List<Piece> subscripts = new ArrayList<>();
        List<Range> axes = new ArrayList<>();
        List<Index> unused = new ArrayList<>(scope.indices());
        long room = MOST_ELEMENTS;
        do {
            Index index = unused.isEmpty() ? null : unused.remove(draft.oneIn(3) ? 0 : unused.size() - 1);
            Piece subscript = index == null || draft.oneIn(4) ? subscript(scope) : index.value;
            long tight = index != null && index.count == 0 ? 0 : Math.max(0, (long) subscript.high() + 1);
            long length = tight <= room && !draft.oneIn(6) ? tight : draft.length(0, room);
            subscripts.add(subscript);
            axes.add(Range.ofLength(length));
            room /= Math.max(1, length);
        } while (!unused.isEmpty() && draft.oneIn(2));
        return read(newInput(kind, axes), subscripts, scope);
    }

    /** An index that is read through an array, with values from 0 to below the limit. */
    Piece key(Index index, long limit) {
        long low = (long) index.value.low();
        long length = (long) index.value.high() - low + 1;
        ElementType type = limit <= 127 && draft.oneIn(2)
                ? draft.pick(ElementType.I8, ElementType.U8, ElementType.I16, ElementType.U16)
                : draft.pick(ElementType.I32, ElementType.U32, ElementType.I64, ElementType.U64);
        String name = draft.array("at", type, _ -> draft.random.nextLong(limit), length);
        if (low == 0) {
            index.noteLoneSubscript(Range.ofLength(length));
        }
        return Piece.integer(name + "[" + index.value + (low == 0 ? "" : " - " + low) + "]", 0, (double) limit - 1);
    }

    private Piece subscriptFor(Range axis, Scope scope) {
        List<Index> fitting = scope.indices().stream()
                .filter(index -> axis.equals(index.range))
                .toList();
        return fitting.isEmpty() || draft.oneIn(5) ? subscript(scope) : draft.pick(fitting).value;
    }

    private Piece subscript(Scope scope) {
        if (scope.indices().isEmpty()) {
            return Piece.integer(draft.between(0, 3));
        }
        Index index = draft.oneIn(2) ? scope.indices().getLast() : draft.pick(scope.indices());
        Piece value = index.value;
        return switch (draft.between(0, 9)) {
            case 0, 1 -> value.plus(Piece.integer(draft.between(-3, 3)), 0);
            case 2 -> Piece.integer(draft.between(2, 3)).times(value, 0);
            case 3 -> Piece.integer((long) value.high()).minus(value, 0);
            case 4 -> value.plus(draft.pick(scope.indices()).value, 0);
            case 5 -> value.minus(draft.pick(scope.indices()).value, 0);
            case 6 -> key(index, draft.length(1, 1031));
            default -> value;
        };
    }

    private Piece read(Table table, List<Piece> subscripts, Scope scope) {
        Piece element = table.element();
        if (subscripts.isEmpty()) {
            return element;
        }
        boolean isInside = IntStream.range(0, subscripts.size())
                .allMatch(at -> isInside(subscripts.get(at), table.axes().get(at), scope));
        boolean canFold =
                table.axes().stream().allMatch(axis -> axis.start() == 0 && axis.step() == 1 && axis.count() > 0);
        Piece result;
        if (isInside) {
            result = element.named(unpadded(table, subscripts, scope));
        } else if (canFold && draft.oneIn(3)) {
            List<Piece> folded = IntStream.range(0, subscripts.size())
                    .mapToObj(at -> fold(subscripts.get(at), table.axes().get(at)))
                    .toList();
            result = element.named(element.text() + folded);
        } else {
            result = padded(table, subscripts, scope);
        }
        return table.needsWidening() ? result.named("f64(" + result + ")") : result;
    }

    private Piece padded(Table table, List<Piece> subscripts, Scope scope) {
        Piece element = table.element();
        Piece fallback = switch (element.kind()) {
            case BOOL -> Piece.test(draft.pick("true", "false"));
            case INTEGER -> Piece.integer(draft.between(-2, 2));
            case REAL -> Piece.real(draft.between(-4, 4) / 4.0);
        };
        String read = element.text() + subscripts;
        String text = draft.oneIn(3)
                ? "where(has(" + read + "), " + unpadded(table, subscripts, scope) + ", " + fallback + ")"
                : "(" + read + " ?? " + fallback + ")";
        return Piece.either(text, element, fallback);
    }

    private static String unpadded(Table table, List<Piece> subscripts, Scope scope) {
        for (int at = 0; at < subscripts.size(); at++) {
            for (Index index : scope.indices()) {
                if (index.value.equals(subscripts.get(at))) {
                    index.noteLoneSubscript(table.axes().get(at));
                }
            }
        }
        return table.element().text() + subscripts;
    }

    private Piece fold(Piece subscript, Range axis) {
        String text = draft.oneIn(2)
                ? subscript + " % " + axis.count()
                : "min(max(" + subscript + ", 0), " + axis.last() + ")";
        return Piece.integer(text, 0, (double) axis.last());
    }

    private static boolean isInside(Piece subscript, Range axis, Scope scope) {
        return (axis.step() == 1 && (long) subscript.low() >= axis.start() && (long) subscript.high() <= axis.last())
                || scope.indices().stream()
                        .anyMatch(index -> index.value.equals(subscript) && axis.equals(index.range));
    }

    private Table newInput(Piece.Kind kind, List<Range> axes) {
        long[] shape = axes.stream().mapToLong(Range::count).toArray();
        Table table = switch (kind) {
            // Any byte but 0 is true.
            case BOOL ->
                new Table(
                        Piece.test(draft.array("b", ElementType.BOOL, _ -> draft.pick(0, 0, 0, 1, 1, 255), shape)),
                        axes,
                        false);
            case INTEGER -> new Table(integers(shape), axes, false);
            case REAL -> {
                ElementType type = draft.oneIn(6)
                        ? draft.pick(ElementType.F16, ElementType.F32, ElementType.F64)
                        : draft.precision.type;
                yield new Table(reals(type, shape), axes, draft.precision == Precision.F64 && type != ElementType.F64);
            }
        };
        tables.add(table);
        return table;
    }

    private Piece integers(long[] shape) {
        boolean isSigned = draft.oneIn(2);
        ElementType type = isSigned
                ? draft.pick(ElementType.I8, ElementType.I16, ElementType.I32, ElementType.I64)
                : draft.pick(ElementType.U8, ElementType.U16, ElementType.U32, ElementType.U64);
        long values = draft.oneIn(2) ? 8 : 1L << Math.min(Byte.SIZE * type.bytes(), 40);
        long low = isSigned ? -values / 2 : 0;
        String name = draft.array("k", type, _ -> low + draft.random.nextLong(values), shape);
        return Piece.integer(name, (double) low, (double) (low + values - 1));
    }

    private Piece reals(ElementType type, long[] shape) {
        double low = draft.pick(-2.0, -2.0, 0.5);
        boolean hasTies = draft.oneIn(4);
        LongFunction<Number> values = _ -> {
            double value = draft.random.nextDouble(low, 2);
            return hasTies ? Math.rint(2 * value) / 2 : value;
        };
        return Piece.exact(draft.array("x", type, values, shape), Piece.Kind.REAL, low, 2);
    }
}
