/** The reference interpreter: no rewrites, and reducers in higher precision than any back end. */
@NullMarked
package org.tailfold.compiler.interpret;

import org.jspecify.annotations.NullMarked;
