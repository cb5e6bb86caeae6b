/** The reducers. No back end names one. */
@NullMarked
package org.tailfold.compiler.reduce;

import org.jspecify.annotations.NullMarked;
