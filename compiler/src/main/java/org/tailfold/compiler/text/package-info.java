/** Writes loop code as C. A dialect holds all that differs between CUDA, OpenCL and the listing of CPU code. */
@NullMarked
package org.tailfold.compiler.text;

import org.jspecify.annotations.NullMarked;
