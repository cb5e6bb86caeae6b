package org.tailfold.cli.plot;

import org.jfree.chart.axis.NumberAxis;
import org.jfree.data.Range;

/** Where values lie on a chart. On a linear scale, very large and very small ones are shown in units of a power of ten. */
final class ValueScale {
    static final int MOST_TICKS = 10;

    /** Values that differ by less than this share of their size are drawn as one. */
    private static final double RESOLUTION = 1e-13;

    /** Enough to hold two ticks of a logarithmic axis. */
    private static final double LEAST_DECADES = 1;

    private final boolean isLog;
    private final int power;
    private final double firstFactor;
    private final double secondFactor;
    private final Range range;

    /** @param values all positive, if the scale is logarithmic */
    ValueScale(Span values, boolean isLog) {
        this.isLog = isLog;
        double size = values.magnitude();
        this.power = isLog || size == 0 || (size >= 1e-3 && size < 1e7) ? 0 : (int) Math.floor(Math.log10(size));
        // In two steps, since 1e320 is no double.
        int half = power / 2;
        this.firstFactor = Math.pow(10, -half);
        this.secondFactor = Math.pow(10, half - power);
        double low = values.isEmpty() ? 0 : at(values.low());
        double high = values.isEmpty() ? 0 : at(values.high());
        double room;
        if (isLog) {
            room = Math.max(0, LEAST_DECADES - (high - low)) / 2;
        } else {
            room = high - low > RESOLUTION * at(size) ? 0 : size == 0 ? 1 : at(size) / 10;
        }
        this.range = new Range(low - room, high + room);
    }

    double at(double value) {
        return isLog ? Math.log10(value) : value * firstFactor * secondFactor;
    }

    /** It holds all the values, and is never a point. */
    Range range() {
        return range;
    }

    NumberAxis axis(String name, double margin, int mostTicks, boolean isWhole) {
        if (isLog) {
            return Ruler.logAxis(name, Range.expand(range, margin, margin), mostTicks);
        }
        String label = power == 0 ? name : (name + " (×1e" + power + ")").strip();
        return Ruler.axis(label, Range.expand(range, margin, margin), mostTicks, isWhole && power == 0);
    }
}
