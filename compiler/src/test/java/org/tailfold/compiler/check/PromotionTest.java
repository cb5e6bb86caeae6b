package org.tailfold.compiler.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.interpret.Trial;

class PromotionTest {
    /** Each array is named after its elements. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            f16[i] => F32
            u8[i] => INT
            bool[i] => BOOL
            0.5 * f32[i] => F32
            i * f32[i] => F32
            t[i] * f32[i] => F32
            t[i] => F64
            sqrt(i + 0.5) * pi * f32[i] => F32
            sum(k in 0..3: 1 / (k + 1)) * f32[i] => F32
            f32[i] / len(f32) => F32
            f64(i) * f32[i] => F64
            f32(i) * 0.1 => F32
            f32[i] + f64[i] => F64
            f32[i] + bool[i] => F32
            f32[i] + i8[i] => F32
            f32[i] + u16[i] => F32
            f32[i] + (i16[i] * i16[i] + 1) => F32
            f32[i] + i32[i] => F64
            f32[i] + u32[i] => F64
            f32[i] + i64[i] => F64
            f32[i] + u64[i] => F64
            f32[i] + int(f32[i]) => F64
            f32[i] + int(2.5) => F32
            f32[i] + sum(k: i8[k]) => F64
            f32[i] + max(k: i8[k]) => F32
            f32[i] / count(k: f32[k] > 0) => F64
            0.5 * i16[i] => F64
            0.5 * i16[i] + f32[i] => F64
            i16[i] / i16[i] => F64
            i32[i] // 2 => INT
            i32[i] % 2.0 => F64
            i32[i]^2 => INT
            i32[i]^-1 => F64
            f32[i]^-1 => F32
            sqrt(i16[i]) => F32
            sqrt(i32[i]) => F64
            sqrt(i) => F64
            floor(i32[i]) => INT
            round(f32[i]) => F32
            bool[i] + bool[i] => INT
            max(bool[i], false) => BOOL
            max(k: bool[k]) => BOOL
            min(i, 0.5, f32[i]) => F32
            where(f64[i] > 0, f32[i], 0) => F32
            where(i > 0, 1.0, 2) * f32[i] => F32
            where(f32[i] > 0, 1.0, 2) * f32[i] => F64
            i16[i + 1] ?? 0.5 => F64
            f32[i + 1] ?? 0.5 => F32
            f32[i + 1] ?? i32[i] => F64
            rand(1, i) * 0.5 => F32
            sum(k: bool[k]) => INT
            sum(k: f32[k]) => F32
            mean(k: f32[k]) => F32
            mean(k: i8[k]) => F64
            cov(k: f32[k], k) => F32
            cov(k: f32[k], f64[k]) => F64
            argmax(k: f32[k]) => INT
            any(k: f32[k] > 0) => BOOL
            """)
    void followsNumPy(String expression, Type expected) {
        Trial trial = Trial.of("let t[s in 0..1] = s * 0.1; r[i in 0..1] = " + expression);
        for (Element element : Element.values()) {
            String name = element.name().toLowerCase(Locale.ROOT);
            if (expression.contains(name + "[")) {
                trial.vector(name, element, 1, 1);
            }
        }
        assertThat(trial.value().type()).isEqualTo(expected);
    }

    @Test
    void weakRealsAreWorkedOutInF64BeforeTheyMeetF32() {
        Trial trial = Trial.of("r = (1e8 + 1 - 1e8) * x[0]").vector("x", Element.F32, 3);
        assertThat(trial.value()).isEqualTo(Value.real(Type.F32, 3));
    }

    @Test
    void aWeakRealIsComparedAsF32() {
        assertThat(Trial.of("r = x[0] == 0.1").vector("x", Element.F32, 0.1).printed())
                .isEqualTo("true");
    }

    @Test
    void aParamWithARealDefaultStaysReal() {
        assertThat(Trial.of("param dt = 0.5; r = dt").scalar("dt", 1).printed()).isEqualTo("1.0");
        assertThat(Trial.of("param n = 5; r = n").scalar("n", 1).printed()).isEqualTo("1");
        assertThat(Trial.of("param n = 5; r = n").scalar("n", 1.5).printed()).isEqualTo("1.5");
    }

    @Test
    void onlyF64ReadsAUint64PastI64() {
        assertThat(Trial.of("r = f64(x[0])")
                        .vector("x", Element.U64, -1, 0)
                        .value()
                        .asDouble())
                .isEqualTo(0x1p64);
        assertThat(Trial.of("r = f64(x)")
                        .matrix("x", Element.U64, 1, 1, -1)
                        .value()
                        .asDouble())
                .isEqualTo(0x1p64);
        assertThat(Trial.of("r = x[0]").vector("x", Element.U64, -1, 0).problem())
                .hasMessageContaining("overflow");
        assertThat(Trial.of("r = x").matrix("x", Element.U64, 1, 1, -1).problem())
                .hasMessageContaining("overflow");
    }
}
