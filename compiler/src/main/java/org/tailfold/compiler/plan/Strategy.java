package org.tailfold.compiler.plan;

import java.util.List;

/**
 * How a kernel does its stage.
 *
 * @param reasons sentences for people
 */
public record Strategy(String name, List<String> reasons) {
    public static Strategy of(String name, String... reasons) {
        return new Strategy(name, List.of(reasons));
    }
}
