/** Recurrences that are linear in their own values, as a parallel scan that checks itself against their order. */
@NullMarked
package org.tailfold.compiler.recur;

import org.jspecify.annotations.NullMarked;
