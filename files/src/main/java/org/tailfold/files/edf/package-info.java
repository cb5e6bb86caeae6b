/** EDF, EDF+ and BDF: recordings of sleep, EEG and other biosignals. */
@NullMarked
package org.tailfold.files.edf;

import org.jspecify.annotations.NullMarked;
