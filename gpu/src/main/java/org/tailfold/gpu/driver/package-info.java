/** What the GPU strategies need from CUDA or OpenCL. */
@NullMarked
package org.tailfold.gpu.driver;

import org.jspecify.annotations.NullMarked;
