/** Runs formulas on Apache Spark. */
@NullMarked
package org.tailfold.spark;

import org.jspecify.annotations.NullMarked;
