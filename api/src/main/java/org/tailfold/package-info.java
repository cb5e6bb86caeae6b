/**
 * Compiles index formulas into fused CPU and GPU kernels. Start at {@link org.tailfold.Program} and
 * {@link org.tailfold.Engine}.
 */
@NullMarked
package org.tailfold;

import org.jspecify.annotations.NullMarked;
