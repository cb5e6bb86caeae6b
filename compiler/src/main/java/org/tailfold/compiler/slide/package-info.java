/** Sliding windows and running totals, for every reducer and back end, at a cost that does not grow with their length. */
@NullMarked
package org.tailfold.compiler.slide;

import org.jspecify.annotations.NullMarked;
