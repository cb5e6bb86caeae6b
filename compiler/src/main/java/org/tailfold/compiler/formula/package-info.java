/** The typed formula: a program with its inputs' shapes and types known, and nothing rewritten. */
@NullMarked
package org.tailfold.compiler.formula;

import org.jspecify.annotations.NullMarked;
