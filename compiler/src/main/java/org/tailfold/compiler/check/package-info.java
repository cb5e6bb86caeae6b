/** From a syntax tree and its bindings to a typed formula. */
@NullMarked
package org.tailfold.compiler.check;

import org.jspecify.annotations.NullMarked;
