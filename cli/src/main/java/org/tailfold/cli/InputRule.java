package org.tailfold.cli;

import java.io.Serializable;

/** What a command asks of the values that it binds, so that its errors can speak of its own arguments. */
interface InputRule extends Serializable {
    InputRule NONE = (_, _, value) -> value;

    /**
     * Gives the value as the formula takes it.
     *
     * @param text what the user typed for it
     * @throws BadArgument if the value does not suit
     */
    Object fit(String name, String text, Object value);

    /** What the user knows a binding as. */
    default String label(String name) {
        return "binding " + name;
    }
}
