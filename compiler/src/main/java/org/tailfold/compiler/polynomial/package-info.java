/** The elementary functions as branch-free arithmetic. Each rounding is meant, so nothing may reorder the results. */
@NullMarked
package org.tailfold.compiler.polynomial;

import org.jspecify.annotations.NullMarked;
