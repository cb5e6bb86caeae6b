/** Plans and runs a formula on any machine: tiles, copies, launches, and the explanation of them. */
@NullMarked
package org.tailfold.compiler.plan;

import org.jspecify.annotations.NullMarked;
