package org.tailfold.compiler.math;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.interpret.Trial;

class PhiloxTest {
    /** The known answers that are published for Philox4x32-10. */
    @Test
    void givesTheKnownAnswers() {
        assertThat(Philox.block(0, 0, 0)).containsExactly(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8);
        assertThat(Philox.block(-1, -1, -1)).containsExactly(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd);
        assertThat(Philox.block(0x299f31d0a4093822L, 0x85a308d3243f6a88L, 0x0370734413198a2eL))
                .containsExactly(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1);
    }

    @Test
    void chainsFurtherCounters() {
        assertThat(Philox.block(7, 5)).isEqualTo(Philox.block(7, 5, 0));
        assertThat(Philox.block(0, 0, 0, 9)).isEqualTo(Philox.block(0, 0xe169c58d6627e8d5L ^ 9, 0x9b00dbd8bc57ac4cL));
    }

    @Test
    void makesEachRealFromTwoWordsOfItsOwn() {
        double uniform = (0x6627e8d5 >>> 8) * 0x1p-24 + ((0xe169c58d >>> 9) + 0.5) * 0x1p-47;
        double radial = (0xbc57ac4c >>> 1) * 0x1p-31 + ((0x9b00dbd8 & 511) + 0.5) * 0x1p-40;
        double turns = ((0x9b00dbd8 >>> 9) + 0.5) * 0x1p-23;
        assertThat(Trial.of("r = rand(0, 0)").value()).isEqualTo(Value.real(Type.F32, uniform));
        assertThat(Trial.of("r = randn(0, 0)").value().asDouble())
                .isCloseTo(Math.sqrt(-2 * Math.log(radial)) * Math.cos(2 * Math.PI * turns), within(1e-6));
    }
}
