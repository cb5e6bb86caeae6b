/** Turns loop code into a class. The only code that names the Vector API. */
@NullMarked
package org.tailfold.cpu.bytecode;

import org.jspecify.annotations.NullMarked;
