/** The GPU back end, over either driver: its launches, its memory, and its cache of kernels. */
@NullMarked
package org.tailfold.gpu;

import org.jspecify.annotations.NullMarked;
