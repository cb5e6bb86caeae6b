/** The CUDA runtime, through the foreign function API. */
@NullMarked
package org.tailfold.gpu.cuda;

import org.jspecify.annotations.NullMarked;
