package org.tailfold.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EdfTest {
    private static final String TWO_RECORDS = "0100 feff 0300 0400  0500 0080 0700 ff7f";

    @AutoClose
    private final Folder folder;

    EdfTest(@TempDir Path path) {
        this.folder = new Folder(path);
    }

    @Test
    void readsSignalsInPhysicalUnitsUnderAnyName() throws IOException {
        folder.write("x.rec", Samples.edf("0", "", 2, List.of("EEG Fpz-Cz:2", "b:2"), TWO_RECORDS));
        assertThat(folder.list("x.rec")).containsExactly("f64[4, 2]", "EEG Fpz-Cz: f64[4]", "b: f64[4]");
        assertThat(folder.read("x.rec:EEG Fpz-Cz").toDoubleArray()).containsExactly(10.5, 9, 12.5, -16374);
        assertThat(folder.read("x.rec[::-2,::-1]").toDoubleArray()).containsExactly(16393.5, -16374, 12, 9);
    }

    @Test
    void readsThreeBytesASampleFromARecorderThatWasNotStopped() throws IOException {
        folder.write("x.bdf", Samples.edf("\u00ffBIOSEMI", "24BIT", -1, List.of("a:1"), "feffff 000080 020001 07"));
        assertThat(folder.read("x.bdf:a").toDoubleArray()).containsExactly(9, -4194294, 32779);
    }

    @Test
    void refusesWhatWouldBeAGuess() throws IOException {
        folder.write("rates.edf", Samples.edf("0", "", 2, List.of("a:3", "b:1"), TWO_RECORDS));
        assertThat(folder.read("rates.edf:b").toDoubleArray()).containsExactly(12, 16393.5);
        folder.assertRefused("rates.edf", "different rates; name one, as in :a");
        folder.write("twins.edf", Samples.edf("0", "", 2, List.of("a:2", "a:2"), TWO_RECORDS));
        folder.assertRefused("twins.edf:a", "several signals are called 'a'");
        folder.write("long.edf", Samples.edf("0", "", 1, List.of("a:2", "b:2"), TWO_RECORDS));
        folder.assertRefused("long.edf", "describes 1 records, but it has 2");
    }

    @Test
    void aReadMayNotCrossAPause() throws IOException {
        folder.write("x.edf", Samples.pausedEdf());
        assertThat(folder.list("x.edf")).containsExactly("f64[3, 1]", "a: f64[3]");
        assertThat(folder.read("x.edf:a[:2]").toDoubleArray()).containsExactly(11, 12);
        folder.assertRefused("x.edf:a", "pauses for 5.0 s before sample 2");
    }

    @Test
    void refusesAFileThatIsCutAnywhere() throws IOException {
        byte[] whole = Samples.edf("0", "", 2, List.of("a:2", "b:2"), TWO_RECORDS);
        for (int length = 0; length < whole.length; length++) {
            folder.write("x.edf", Arrays.copyOf(whole, length));
            folder.assertRefused("x.edf", "truncated");
        }
    }
}
