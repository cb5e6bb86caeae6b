/** Differentiation of terms. What it makes is an ordinary formula, which every later step serves. */
@NullMarked
package org.tailfold.compiler.gradient;

import org.jspecify.annotations.NullMarked;
