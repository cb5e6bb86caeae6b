/** The GPU's strategies, for CUDA and OpenCL alike. A group is a CUDA block or an OpenCL work-group. */
@NullMarked
package org.tailfold.gpu.strategy;

import org.jspecify.annotations.NullMarked;
