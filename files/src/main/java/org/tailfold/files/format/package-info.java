/** What a file format implements, and what it is given to work with. */
@NullMarked
package org.tailfold.files.format;

import org.jspecify.annotations.NullMarked;
