/** What differs between CUDA C and OpenCL C. */
@NullMarked
package org.tailfold.gpu.dialect;

import org.jspecify.annotations.NullMarked;
