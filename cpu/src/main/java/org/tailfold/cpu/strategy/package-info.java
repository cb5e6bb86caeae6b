/** The CPU's strategies. Lanes are part of a kernel's meaning, so its bits are the same with any vector width, or none. */
@NullMarked
package org.tailfold.cpu.strategy;

import org.jspecify.annotations.NullMarked;
