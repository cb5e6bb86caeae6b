/** Failures that are the user's to fix, and the places in a formula that they point at. */
@NullMarked
package org.tailfold.compiler.error;

import org.jspecify.annotations.NullMarked;
