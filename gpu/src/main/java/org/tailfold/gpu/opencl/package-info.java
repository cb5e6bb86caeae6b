/** The OpenCL runtime, through the foreign function API. */
@NullMarked
package org.tailfold.gpu.opencl;

import org.jspecify.annotations.NullMarked;
