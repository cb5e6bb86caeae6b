/** What the engine asks of a device. */
@NullMarked
package org.tailfold.compiler.backend;

import org.jspecify.annotations.NullMarked;
