/** No part of the API: how tailfold-spark reaches an engine's tiles. */
@NullMarked
package org.tailfold.tasks;

import org.jspecify.annotations.NullMarked;
