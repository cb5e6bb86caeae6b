/** Weighted windows and Fourier sums, by fast Fourier transforms. */
@NullMarked
package org.tailfold.compiler.transform;

import org.jspecify.annotations.NullMarked;
