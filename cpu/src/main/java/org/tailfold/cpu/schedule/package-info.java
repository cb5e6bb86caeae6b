/** The CPU's choice of schedules, its tuning, and its kernels for windows. */
@NullMarked
package org.tailfold.cpu.schedule;

import org.jspecify.annotations.NullMarked;
