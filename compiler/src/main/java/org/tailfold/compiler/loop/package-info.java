/** Loop code: what strategies write, and what the back ends turn into C or bytecode. */
@NullMarked
package org.tailfold.compiler.loop;

import org.jspecify.annotations.NullMarked;
