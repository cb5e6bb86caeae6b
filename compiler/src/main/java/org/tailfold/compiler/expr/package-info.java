/** The expression graph that rewrites, plans and kernels share. Every operation in it is total: a formula's errors are ordinary values here. */
@NullMarked
package org.tailfold.compiler.expr;

import org.jspecify.annotations.NullMarked;
