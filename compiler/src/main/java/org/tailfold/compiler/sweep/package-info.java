/** Sums that are smooth in an output index, by interpolation. */
@NullMarked
package org.tailfold.compiler.sweep;

import org.jspecify.annotations.NullMarked;
