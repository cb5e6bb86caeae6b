/** Turns a typed formula into expressions: lets are inlined or stored, factors leave sums, and errors become values. */
@NullMarked
package org.tailfold.compiler.lower;

import org.jspecify.annotations.NullMarked;
