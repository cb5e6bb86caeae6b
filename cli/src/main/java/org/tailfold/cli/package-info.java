/** The tailfold command, a client of the public API. */
@NullMarked
package org.tailfold.cli;

import org.jspecify.annotations.NullMarked;
