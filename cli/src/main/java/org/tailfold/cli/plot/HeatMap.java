package org.tailfold.cli.plot;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.LegendItem;
import org.jfree.chart.LegendItemCollection;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.tailfold.Output;
import org.tailfold.Tensor;

/** A matrix in colours: its first axis runs upwards, and its second to the right. */
final class HeatMap {
    private static final int HEIGHT = 540;

    /** No more than the pixels that the widest labels leave, so that every bin is drawn. */
    private static final int MOST_COLUMNS = 768;

    private static final int MOST_ROWS = 420;

    private static final int LONGEST_LEVEL_LABEL = 3;

    private final Output output;
    private final View view;
    private final Envelope envelope;
    private final ValueScale scale;
    private final Colours colours;

    /** A bin shows whichever of its extremes is farther from this place on the scale. */
    private final double ordinary;

    /** Of an output's last two axes. The colours cover the span. */
    HeatMap(Output output, Envelope envelope, Span span, View view) {
        boolean isSigned = span.low() < 0 && span.high() > 0;
        this.output = output;
        this.view = view;
        this.envelope = envelope;
        this.scale = new ValueScale(isSigned ? new Span(-span.magnitude(), span.magnitude()) : span, view.isLog());
        this.colours = new Colours(scale.range(), isSigned);
        this.ordinary = isSigned ? 0 : median(envelope, scale);
    }

    static Panel of(Output output, Tensor matrix, View view) {
        Envelope envelope = Envelope.ofMatrix(matrix, MOST_ROWS, MOST_COLUMNS, view.isLog());
        HeatMap map = new HeatMap(output, envelope, envelope.span(), view);
        JFreeChart chart = map.chart(IndexScale.MOST_TICKS);
        chart.addSubtitle(map.colourBar());
        return new Panel(chart, HEIGHT);
    }

    private static double median(Envelope envelope, ValueScale scale) {
        double[] middles = IntStream.range(0, envelope.size())
                .filter(envelope::hasFinite)
                .mapToDouble(bin -> scale.at(envelope.low(bin)) / 2 + scale.at(envelope.high(bin)) / 2)
                .sorted()
                .toArray();
        return middles.length == 0 ? 0 : middles[middles.length / 2];
    }

    JFreeChart chart(int mostTicks) {
        XYPlot plot = new ImagePlot();
        plot.setDomainAxis(new IndexScale(output.axes().getLast(), view).axis(0, mostTicks));
        plot.setRangeAxis(new IndexScale(output.axes().reversed().get(1), view).axis(0, mostTicks));
        // A frame would cover the outermost bins.
        plot.setOutlineVisible(false);
        plot.setAxisOffset(new RectangleInsets(2, 2, 2, 2));
        plot.setDomainGridlinesVisible(false);
        plot.setRangeGridlinesVisible(false);
        Set<Color> used = new HashSet<>();
        if (envelope.size() > 0) {
            plot.setBackgroundImage(image(used));
        } else {
            plot.setNoDataMessage(output.name() + " is empty");
            plot.setNoDataMessageFont(Style.LABEL);
        }
        LegendItemCollection key = key(used);
        plot.setFixedLegendItems(key);
        return Style.chart(plot, key.getItemCount() > 0);
    }

    private BufferedImage image(Set<Color> used) {
        BufferedImage image = new BufferedImage(envelope.columns(), envelope.rows(), BufferedImage.TYPE_INT_RGB);
        for (int bin = 0; bin < envelope.size(); bin++) {
            Color colour = colour(bin);
            used.add(colour);
            image.setRGB(bin % envelope.columns(), envelope.rows() - 1 - bin / envelope.columns(), colour.getRGB());
        }
        return image;
    }

    private Color colour(int bin) {
        if (envelope.hasPlusInfinity(bin)) {
            return Colours.PLUS_INFINITY;
        }
        if (envelope.hasMinusInfinity(bin)) {
            return Colours.MINUS_INFINITY;
        }
        if (!envelope.hasFinite(bin)) {
            return Colours.NAN;
        }
        double low = scale.at(envelope.low(bin));
        double high = scale.at(envelope.high(bin));
        return colours.getPaint(high - ordinary >= ordinary - low ? high : low);
    }

    private LegendItemCollection key(Set<Color> used) {
        LegendItemCollection key = new LegendItemCollection();
        for (LegendItem item : new LegendItem[] {
            new LegendItem(view.isLog() ? "NaN or ≤ 0" : "NaN", Colours.NAN),
            new LegendItem("+inf", Colours.PLUS_INFINITY),
            new LegendItem("-inf", Colours.MINUS_INFINITY)
        }) {
            if (used.contains(item.getFillPaint())) {
                key.add(item);
            }
        }
        return key;
    }

    PaintScaleLegend colourBar() {
        NumberAxis values = scale.axis(
                view.label(output),
                0,
                ValueScale.MOST_TICKS,
                !output.type().partType().isReal());
        if (values.getLabel().length() <= LONGEST_LEVEL_LABEL) {
            values.setLabelAngle(-Math.PI / 2);
        }
        PaintScaleLegend bar = new PaintScaleLegend(colours, values);
        bar.setPosition(RectangleEdge.RIGHT);
        bar.setAxisLocation(AxisLocation.BOTTOM_OR_RIGHT);
        bar.setSubdivisionCount(HEIGHT);
        bar.setStripWidth(18);
        bar.setMargin(4, 16, 52, 0);
        return bar;
    }

    /** The library's own way to draw a background crops its last row and column. */
    private static final class ImagePlot extends XYPlot {
        private static final long serialVersionUID = 1;

        @Override
        public void drawBackground(Graphics2D graphics, Rectangle2D area) {
            Rectangle pixels = area.getBounds();
            graphics.drawImage(getBackgroundImage(), pixels.x, pixels.y, pixels.width, pixels.height, null);
        }
    }
}
