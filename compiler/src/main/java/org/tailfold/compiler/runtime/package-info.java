/** Cuts work into blocks and tasks, and runs the tasks: here, on several devices, or in other processes. */
@NullMarked
package org.tailfold.compiler.runtime;

import org.jspecify.annotations.NullMarked;
