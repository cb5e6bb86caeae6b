package org.tailfold.compiler.formula;

/** Something that a formula subscripts. */
public sealed interface Array permits Input, Definition {
    String name();
}
