/** What the methods that bound their own error share: their costs, their stages, and the plain sums where the bound fails. */
@NullMarked
package org.tailfold.compiler.guarded;

import org.jspecify.annotations.NullMarked;
