/** The CPU back end: its threads, its memory, and its cache of kernels. */
@NullMarked
package org.tailfold.cpu;

import org.jspecify.annotations.NullMarked;
