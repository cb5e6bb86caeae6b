package org.tailfold.agreement;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;

/** Notes whether a device, which rounds otherwise, may rightly have taken another branch or left its type's range. */
final class Doubts {
    private final double unit;
    private boolean hasAny;

    /** @param unit the relative error that is allowed for one operation */
    Doubts(double unit) {
        this.unit = unit;
    }

    boolean hasAny() {
        return hasAny;
    }

    void noteIf(boolean isDoubtful) {
        hasAny |= isDoubtful;
    }

    double margin(Rough number) {
        return Double.isFinite(number.value()) ? unit * number.error() : 0;
    }

    /** Numbers with the same value and the same error are taken to be worked out alike, and so to tie on any device. */
    void noteOrderOf(Rough a, Rough b) {
        double margin = margin(a) + margin(b);
        noteIf(Double.isNaN(margin) || (margin > 0 && Math.abs(a.value() - b.value()) <= margin && !a.equals(b)));
    }

    /** A function that is constant between its steps. */
    double stepOf(Rough x, DoubleUnaryOperator steps) {
        noteIf(Double.compare(
                        steps.applyAsDouble(x.value() - margin(x)) + 0.0,
                        steps.applyAsDouble(x.value() + margin(x)) + 0.0)
                != 0);
        return steps.applyAsDouble(x.value());
    }

    boolean isZero(Rough x) {
        return stepOf(x, Math::signum) == 0;
    }

    void noteRangeOf(Dual number, Type type) {
        noteRangeOf(number.rough(), type);
        noteRangeOf(number.first(), type);
        noteRangeOf(number.second(), type);
        noteRangeOf(number.mixed(), type);
    }

    private void noteRangeOf(@Nullable Rough part, Type type) {
        double most = type == Type.F32 ? 1e36 : 1e150;

        double size = part == null ? 0 : Math.abs(part.value());
        noteIf(size > 0 && Double.isFinite(size) && (size < 1 / most || size > most));
    }
}
