package org.tailfold.compiler.formula;

import java.io.Serializable;

/** Something that a formula subscripts. */
public sealed interface Array extends Serializable permits Input, Definition, Earlier {
    String name();
}
