/** Histograms and per-key reducers, in one pass over the terms. */
@NullMarked
package org.tailfold.compiler.group;

import org.jspecify.annotations.NullMarked;
