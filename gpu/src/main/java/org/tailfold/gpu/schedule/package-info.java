/** A card's choice of schedules, its tuning, and its kernels for windows and groups. */
@NullMarked
package org.tailfold.gpu.schedule;

import org.jspecify.annotations.NullMarked;
