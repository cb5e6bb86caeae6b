/** Values, and how arrays of them lie in memory. */
@NullMarked
package org.tailfold.compiler.data;

import org.jspecify.annotations.NullMarked;
