/** Stages: one pass over an index space, and what can be told of its folds. Nothing here knows a device. */
@NullMarked
package org.tailfold.compiler.stage;

import org.jspecify.annotations.NullMarked;
