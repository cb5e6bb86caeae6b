/** Sorts, and the ranks of a fold's terms. */
@NullMarked
package org.tailfold.compiler.order;

import org.jspecify.annotations.NullMarked;
