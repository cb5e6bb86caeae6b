package org.tailfold.compiler.formula;

import java.io.Serializable;
import java.util.List;

/**
 * Arrays that are worked out together, a step at a time along one axis. Each is a <em>component</em>: a definition
 * whose whole body is a {@link Term.Recurrent}. A step that fails makes all later ones fail. Equal only to itself.
 */
public final class Recurrence implements Serializable {
    /** For messages. */
    public static final String RULE = "a statement may read itself at t - 1, t - 2 and so on along one index, or at"
            + " t + 1, t + 2 and so on, with the other subscripts unchanged";

    private static final long serialVersionUID = 1;

    @SuppressWarnings("serial") // An immutable copy can be serialised.
    private final List<Definition.Axis> axes;

    private final Order order;

    @SuppressWarnings("serial")
    private final List<Term> steps;

    /**
     * How it goes through its steps.
     *
     * @param axis the number of the axis that it goes along
     * @param isReversed whether it starts at that axis's end
     * @param longestLag the most steps that a read goes back
     */
    public record Order(int axis, boolean isReversed, long longestLag) implements Serializable {}

    public Recurrence(List<Definition.Axis> axes, Order order, List<Term> steps) {
        this.axes = List.copyOf(axes);
        this.order = order;
        this.steps = List.copyOf(steps);
    }

    public List<Definition.Axis> axes() {
        return axes;
    }

    public Order order() {
        return order;
    }

    /** The axis that it goes along. */
    public Definition.Axis along() {
        return axes.get(order.axis);
    }

    /** Each component's element. They read the components through {@link Earlier} alone. */
    public List<Term> steps() {
        return steps;
    }
}
