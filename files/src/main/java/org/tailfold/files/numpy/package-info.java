/** NumPy's .npy and .npz. */
@NullMarked
package org.tailfold.files.numpy;

import org.jspecify.annotations.NullMarked;
