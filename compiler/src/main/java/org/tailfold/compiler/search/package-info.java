/** Runs {@code find}: kernels append hits to a buffer, and only those travel. */
@NullMarked
package org.tailfold.compiler.search;

import org.jspecify.annotations.NullMarked;
