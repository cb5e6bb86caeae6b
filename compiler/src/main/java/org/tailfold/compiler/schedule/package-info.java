/** Schedules: how a stage's loops are spread over a device. */
@NullMarked
package org.tailfold.compiler.schedule;

import org.jspecify.annotations.NullMarked;
