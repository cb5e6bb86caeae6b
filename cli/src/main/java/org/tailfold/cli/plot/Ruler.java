package org.tailfold.cli.plot;

import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jfree.chart.axis.AxisState;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTick;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.NumberTickUnitSource;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.Range;

/** Axes with round ticks, whose labels are exact and the same in every locale. */
final class Ruler {
    private Ruler() {}

    static NumberAxis axis(String label, Range range, int mostTicks, boolean wholeTicks) {
        double least = Math.max(range.getLength() / mostTicks, wholeTicks ? 1 : 0);
        NumberAxis axis = new NumberAxis(label);
        axis.setTickUnit(new Step(roundUp(least)));
        return styled(axis, range);
    }

    /** @param exponents the range, in powers of ten */
    static NumberAxis logAxis(String label, Range exponents, int mostTicks) {
        return styled(
                new Decades(label, roundUp(Math.max(1, exponents.getLength() / mostTicks)), mostTicks), exponents);
    }

    private static double roundUp(double step) {
        return new NumberTickUnitSource().getCeilingTickUnit(step).getSize();
    }

    private static NumberAxis styled(NumberAxis axis, Range range) {
        axis.setRange(range);
        axis.setLabelFont(Style.LABEL);
        axis.setLabelPaint(Style.INK);
        axis.setTickLabelFont(Style.TICK);
        axis.setTickLabelPaint(Style.INK);
        axis.setTickMarkOutsideLength(4);
        return axis;
    }

    /** Its positions are logarithms. Over few decades, it has ticks at 2 and 5 times a power of ten too. */
    private static final class Decades extends NumberAxis {
        private static final long serialVersionUID = 1;

        private final int step;
        private final int mostTicks;

        Decades(String label, double step, int mostTicks) {
            super(label);
            this.step = (int) Math.round(step);
            this.mostTicks = mostTicks;
        }

        @Override
        public List<NumberTick> refreshTicks(
                Graphics2D graphics, AxisState state, Rectangle2D area, RectangleEdge edge) {
            List<Integer> digits = getRange().getLength() * 2 < mostTicks ? List.of(1, 2, 5) : List.of(1);
            TextAnchor anchor = edge.equals(RectangleEdge.LEFT) ? TextAnchor.CENTER_RIGHT : TextAnchor.CENTER_LEFT;
            List<NumberTick> ticks = new ArrayList<>();
            for (int power = (int) Math.floor(getLowerBound() / step) * step; power <= getUpperBound(); power += step) {
                for (int digit : digits) {
                    double position = power + Math.log10(digit);
                    if (getRange().contains(position)) {
                        String text = Math.abs(power) > 3
                                ? digit + "e" + power
                                : BigDecimal.valueOf(digit, -power).toPlainString();
                        ticks.add(new NumberTick(position, text, anchor, anchor, 0));
                    }
                }
            }
            return ticks;
        }
    }

    private static final class Step extends NumberTickUnit {
        private static final long serialVersionUID = 1;

        Step(double size) {
            super(size);
        }

        @Override
        public String valueToString(double value) {
            int decimals = (int) Math.max(0, Math.ceil(-Math.log10(getSize()) - 0.01));
            return BigDecimal.valueOf(value)
                    .setScale(decimals, RoundingMode.HALF_EVEN)
                    .toPlainString();
        }
    }
}
