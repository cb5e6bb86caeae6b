package org.tailfold.cli.plot;

import org.jfree.chart.axis.NumberAxis;
import org.jfree.data.Range;
import org.tailfold.Axis;

/** Where an output's index values lie on a chart. */
record IndexScale(Axis index, View view) {
    static final int MOST_TICKS = 10;

    /** Index values past this are shown from their start, since a real could not tell them apart for long. */
    private static final double FARTHEST = 1e12;

    double at(double position) {
        double value = (double) (index.start() - origin()) + position * (double) index.step();
        return view.isTimed(index) ? value / view.rate() : value;
    }

    /** From the first cell's outer edge to the last one's. */
    NumberAxis axis(double margin, int ticks) {
        Range cells = new Range(at(-0.5), at((double) Math.max(1, index.length()) - 0.5));
        String shift = origin() == 0 ? "" : (origin() > 0 ? " - " : " + ") + Long.toUnsignedString(Math.abs(origin()));
        double size = Math.max(-cells.getLowerBound(), cells.getUpperBound());
        int mostTicks = size > 1e-5 && size < 1e8 ? ticks : ticks / 2;
        NumberAxis axis = Ruler.axis(
                view.label(index) + shift, Range.expand(cells, margin, margin), mostTicks, !view.isTimed(index));
        axis.setTickLabelsVisible(index.length() > 0);
        return axis;
    }

    private long origin() {
        return Math.abs((double) index.start()) > FARTHEST ? index.start() : 0;
    }
}
