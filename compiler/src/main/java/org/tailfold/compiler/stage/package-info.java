/** Stages: one pass over an index space, and the rewrites that make and cut them. Nothing here knows a device. */
@NullMarked
package org.tailfold.compiler.stage;

import org.jspecify.annotations.NullMarked;
