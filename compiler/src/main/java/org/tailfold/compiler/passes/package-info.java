/** The passes from a lowered formula to its stages, with a printer and a verifier. Nothing here knows a device. */
@NullMarked
package org.tailfold.compiler.passes;

import org.jspecify.annotations.NullMarked;
