/** Runs of one formula on several devices, in one process or in many. */
@NullMarked
package org.tailfold.compiler.crew;

import org.jspecify.annotations.NullMarked;
