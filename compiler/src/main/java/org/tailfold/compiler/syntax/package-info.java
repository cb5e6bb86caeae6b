/** From a formula's text to its syntax tree, with every check that needs no bindings. */
@NullMarked
package org.tailfold.compiler.syntax;

import org.jspecify.annotations.NullMarked;
