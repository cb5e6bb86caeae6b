/** The benchmarks: each {@code Job} lists cases, and {@code Harness} checks and times them through the public API. */
@NullMarked
package org.tailfold.bench;

import org.jspecify.annotations.NullMarked;
