package org.tailfold.compiler.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Scalars;
import org.tailfold.compiler.expr.Walk;

/** The test of a launch that stands by. Where the host can read it, an idle launch and its temporaries cost nothing. */
final class Standby {
    private record Place(int slot, Element element, long index) {}

    private final Expr test;
    private final Map<Expr, Place> loads = new HashMap<>();

    Standby(Expr test, ToIntFunction<Buffer> slots) {
        this.test = test;
        for (Expr node : Walk.nodes(List.of(test))) {
            if (node.head() instanceof Head.Load(Buffer buffer)) {
                long index = LoadNode.of(node).offset().value().bits();
                loads.put(
                        node,
                        new Place(slots.applyAsInt(buffer), buffer.layout().element(), index));
            }
        }
    }

    boolean isIdle(@Nullable Storage[] storages, Scalars scalars) {
        return loads.values().stream().allMatch(place -> storages[place.slot] instanceof Storage.Host)
                && !value(test, storages, scalars).isTrue();
    }

    private Value value(Expr node, @Nullable Storage[] storages, Scalars scalars) {
        if (node.isKnown()) {
            return scalars.valueOf(node);
        }
        Place place = loads.get(node);
        if (place != null) {
            Storage.Host host = (Storage.Host) Objects.requireNonNull(storages[place.slot]);
            return Elements.read(host.memory(), place.element, place.index);
        }
        return Evaluation.apply(
                (Op) node.head(),
                node.type(),
                node.operands().stream()
                        .map(operand -> value(operand, storages, scalars))
                        .toList());
    }
}
