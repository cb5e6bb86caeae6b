package org.tailfold.cli.plot;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.geom.Rectangle2D;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.tailfold.Output;
import org.tailfold.Tensor;

/** A matrix as a grid of small lines on one scale, one for each row. */
final class Traces {
    static final Color GAP = new Color(0xcccccc);

    private static final int ROW_HEIGHT = 170;
    private static final int MOST_TICKS = 5;

    private Traces() {}

    /** @param titles gives each row's */
    static Panel of(Output output, Tensor matrix, LongFunction<String> titles, View view) {
        int columns = Grid.columns(matrix.length(0));
        List<Envelope> rows = LongStream.range(0, matrix.length(0))
                .mapToObj(row -> Envelope.ofVector(matrix.select(0, row), Style.WIDTH / columns, view.isLog()))
                .toList();
        ValueScale scale =
                new ValueScale(rows.stream().map(Envelope::span).reduce(Span.EMPTY, Span::union), view.isLog());
        IndexScale index = new IndexScale(output.axes().getLast(), view);
        List<JFreeChart> charts = rows.stream()
                .map(row -> {
                    XYPlot plot = new Trace(row, index, scale);
                    plot.setDomainAxis(index.axis(0, columns > 2 ? MOST_TICKS : IndexScale.MOST_TICKS));
                    NumberAxis values = scale.axis(
                            view.label(output),
                            Lines.MARGIN,
                            MOST_TICKS,
                            !output.type().partType().isReal());
                    plot.setRangeAxis(values);
                    plot.setAxisOffset(RectangleInsets.ZERO_INSETS);
                    plot.setInsets(new RectangleInsets(0, 4, 0, 4));
                    plot.setDomainGridlinesVisible(false);
                    plot.setRangeGridlinesVisible(false);
                    return Style.chart(plot, false);
                })
                .toList();
        return Grid.of(charts, titles, columns > 2 ? ROW_HEIGHT : Grid.ROW_HEIGHT, null);
    }

    /** Whole pixels, since to smooth the edges of a noisy line takes ten times as long as all else. */
    private static final class Trace extends XYPlot {
        private static final long serialVersionUID = 1;

        private final transient Envelope envelope;
        private final transient IndexScale index;
        private final transient ValueScale scale;

        Trace(Envelope envelope, IndexScale index, ValueScale scale) {
            this.envelope = envelope;
            this.index = index;
            this.scale = scale;
        }

        @Override
        public void drawBackground(Graphics2D canvas, Rectangle2D area) {
            Graphics2D graphics = (Graphics2D) canvas.create();
            graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_OFF);
            Rectangle pixels = area.getBounds();
            graphics.setColor(GAP);
            for (int bin = 0; bin < envelope.size(); bin++) {
                if (envelope.hasNan(bin)) {
                    int left = edge(bin, area);
                    graphics.fillRect(left, pixels.y, Math.max(1, edge(bin + 1, area) - left), pixels.height);
                }
            }
            graphics.setColor(Lines.COLOURS.getFirst());
            for (int bin = 0; bin < envelope.size(); bin++) {
                draw(bin, graphics, area);
            }
            graphics.dispose();
        }

        private void draw(int bin, Graphics2D graphics, Rectangle2D area) {
            int x = middle(bin, area);
            if (envelope.hasFinite(bin)) {
                int top = y(envelope.high(bin), area);
                int bottom = y(envelope.low(bin), area);
                graphics.fillRect(x - 1, top - 1, 2, bottom - top + 2);
                if (bin > 0 && envelope.hasFinite(bin - 1) && !envelope.hasNan(bin - 1) && !envelope.hasNan(bin)) {
                    int from = Math.clamp(top, y(envelope.high(bin - 1), area), y(envelope.low(bin - 1), area));
                    int to = Math.clamp(from, top, bottom);
                    graphics.drawLine(middle(bin - 1, area), from, x, to);
                    graphics.drawLine(middle(bin - 1, area) - 1, from - 1, x - 1, to - 1);
                }
            }
            if (envelope.hasPlusInfinity(bin)) {
                graphics.fill(Lines.mark(true, x, area.getMinY() + 5));
            }
            if (envelope.hasMinusInfinity(bin)) {
                graphics.fill(Lines.mark(false, x, area.getMaxY() - 5));
            }
        }

        private int middle(int bin, Rectangle2D area) {
            return (edge(bin, area) + edge(bin + 1, area)) / 2;
        }

        private int edge(int bin, Rectangle2D area) {
            double position = (double) Envelope.firstCell(
                            bin, envelope.size(), index.index().length())
                    - 0.5;
            return (int) Math.round(getDomainAxis().valueToJava2D(index.at(position), area, RectangleEdge.BOTTOM));
        }

        private int y(double value, Rectangle2D area) {
            return (int) Math.round(getRangeAxis().valueToJava2D(scale.at(value), area, RectangleEdge.LEFT));
        }
    }
}
