/**
 * Parquet. Hardwood parses the metadata and decodes values. Its readers are not used: they need 10 MB of native codecs,
 * log to stderr, and allocate any size that a damaged file claims. So its internal classes are, and its version is fixed.
 */
@NullMarked
package org.tailfold.files.parquet;

import org.jspecify.annotations.NullMarked;
