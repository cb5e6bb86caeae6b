package org.tailfold.files.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hardwood.metadata.CompressionCodec;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecsTest {
    /** An LZ4 block of literals is 16 times their number, and then themselves. */
    @ParameterizedTest
    @ValueSource(strings = {"50 0102030405", "00000002 00000003 20 0102  00000003 00000004 30 030405"})
    void readsTheOlderLz4BareOrInHadoopsBlocks(String page) throws IOException {
        MemorySegment stored = MemorySegment.ofArray(HexFormat.of().parseHex(page.replace(" ", "")));
        assertThat(Codecs.expand(CompressionCodec.LZ4, stored, 5).array()).containsExactly(1, 2, 3, 4, 5);
    }
}
