/** Seeded random formulas, on which every device must agree with the reference interpreter. */
@NullMarked
package org.tailfold.agreement;

import org.jspecify.annotations.NullMarked;
