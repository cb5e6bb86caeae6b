/** The scalar functions that the JDK lacks or defines otherwise. Every back end agrees with these. */
@NullMarked
package org.tailfold.compiler.math;

import org.jspecify.annotations.NullMarked;
