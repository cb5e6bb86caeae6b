/** The one lowering from a schedule to loop code, for every device. */
@NullMarked
package org.tailfold.compiler.codegen;

import org.jspecify.annotations.NullMarked;
