/** Runs GPU loop code in Java, and reports the faults that a card would hide. */
@NullMarked
package org.tailfold.simulator;

import org.jspecify.annotations.NullMarked;
