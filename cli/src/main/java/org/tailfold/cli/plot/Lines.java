package org.tailfold.cli.plot;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Shape;
import java.awt.geom.Ellipse2D;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfree.chart.axis.AxisSpace;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.util.ShapeUtils;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;
import org.tailfold.Axis;
import org.tailfold.Output;
import org.tailfold.Tensor;

/** Vectors over one index, as lines on one scale. */
final class Lines {
    private static final int HEIGHT = 400;
    private static final int MOST_BINS = 2 * Style.WIDTH;
    private static final int MOST_DOTS = 60;
    static final double MARGIN = 0.05;

    /** A line that would span less than this share of a panel's height gets another panel. */
    private static final double FLAT = 0.05;

    /** After Okabe and Ito's colours, which colour-blind readers can tell apart. */
    static final List<Color> COLOURS = Stream.of(0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000)
            .map(Color::new)
            .toList();

    record Line(Output output, Envelope envelope, View view) {
        static Line of(Output output, Tensor vector, View view) {
            return new Line(output, Envelope.ofVector(vector, MOST_BINS, view.isLog()), view);
        }

        Axis index() {
            return output.axes().getFirst();
        }

        double middle(int bin) {
            long from = Envelope.firstCell(bin, envelope.size(), index().length());
            long to = Envelope.firstCell(bin + 1, envelope.size(), index().length());
            return scale().at((double) (from + to - 1) / 2);
        }

        IndexScale scale() {
            return new IndexScale(index(), view);
        }

        /** Half the height that these values would take. */
        double radius(Span span) {
            return view.isLog() && !span.isEmpty()
                    ? new Span(Math.log10(span.low()), Math.log10(span.high())).radius()
                    : span.radius();
        }
    }

    private final List<Line> lines = new ArrayList<>();

    Lines(Line first) {
        lines.add(first);
    }

    /** Takes the line if it has the same index, and if all stay legible. */
    boolean offer(Line line) {
        double least = FLAT * line.radius(span().union(line.envelope().span()));
        boolean fits = lines.size() < COLOURS.size()
                && line.index().toString().equals(lines.getFirst().index().toString())
                && Stream.concat(lines.stream(), Stream.of(line))
                        .mapToDouble(each -> each.radius(each.envelope().span()))
                        .allMatch(radius -> radius == 0 || radius >= least);
        return fits && lines.add(line);
    }

    Panel panel() {
        View view = lines.getFirst().view();
        ValueScale scale = new ValueScale(span(), view.isLog());
        NumberAxis values = scale.axis(
                lines.size() == 1 ? view.label(lines.getFirst().output()) : "",
                MARGIN,
                ValueScale.MOST_TICKS,
                lines.stream().noneMatch(line -> line.output().type().partType().isReal()));
        XYSeriesCollection series = new XYSeriesCollection();
        XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer(true, false);
        renderer.setDrawSeriesLineAsPath(true);
        renderer.setDefaultStroke(new BasicStroke(1.6f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
        renderer.setAutoPopulateSeriesStroke(false);
        Drawing drawing = new Drawing(series, renderer);
        for (int number = 0; number < lines.size(); number++) {
            drawing.add(lines.get(number), COLOURS.get(number), scale);
        }
        XYPlot plot = new XYPlot(series, lines.getFirst().scale().axis(0.005, IndexScale.MOST_TICKS), values, renderer);
        plot.setDomainGridlinePaint(new Color(0xe4e4e4));
        plot.setRangeGridlinePaint(plot.getDomainGridlinePaint());
        plot.setDomainGridlineStroke(new BasicStroke(1));
        plot.setRangeGridlineStroke(plot.getDomainGridlineStroke());
        plot.setNoDataMessage("empty");
        plot.setNoDataMessageFont(Style.LABEL);
        plot.setFixedRangeAxisSpace(roomForLabels(values));
        return new Panel(Style.chart(plot, lines.size() > 1), HEIGHT);
    }

    /** The same for all but very long labels, so that panels line up. */
    private static AxisSpace roomForLabels(NumberAxis values) {
        int characters = Math.max(
                values.getTickUnit().valueToString(values.getLowerBound()).length(),
                values.getTickUnit().valueToString(values.getUpperBound()).length());
        AxisSpace space = new AxisSpace();
        space.setLeft(36 + 9 * Math.max(6, characters));
        return space;
    }

    /** That of an infinity. */
    static Shape mark(boolean isPlus, double x, double y) {
        return ShapeUtils.createTranslatedShape(
                isPlus ? ShapeUtils.createUpTriangle(4.5f) : ShapeUtils.createDownTriangle(4.5f), x, y);
    }

    private Span span() {
        return lines.stream().map(line -> line.envelope().span()).reduce(Span.EMPTY, Span::union);
    }

    private record Drawing(XYSeriesCollection all, XYLineAndShapeRenderer renderer) {
        void add(Line line, Color colour, ValueScale scale) {
            Envelope envelope = line.envelope();
            XYSeries path = newSeries(line.view().label(line.output()), colour);
            double last = Double.NaN;
            for (int bin = 0; bin < envelope.size(); bin++) {
                double low = envelope.hasFinite(bin) ? scale.at(envelope.low(bin)) : Double.NaN;
                double high = envelope.hasFinite(bin) ? scale.at(envelope.high(bin)) : Double.NaN;
                // The nearer extreme first, so that a smooth line does not zigzag.
                boolean falls = last > (low + high) / 2;
                last = falls ? low : high;
                path.add(line.middle(bin), falls ? high : low, false);
                path.add(line.middle(bin), last, false);
            }

            XYSeries dots = newMarks(colour, new Ellipse2D.Double(-2.5, -2.5, 5, 5));
            bins(line, bin -> needsDot(envelope, bin))
                    .forEach(bin -> dots.add(line.middle(bin), scale.at(envelope.high(bin))));
            double edge = scale.range().getLength() * MARGIN * 0.6;
            XYSeries above = newMarks(colour, mark(true, 0, 0));
            bins(line, envelope::hasPlusInfinity)
                    .forEach(bin -> above.add(line.middle(bin), scale.range().getUpperBound() + edge));
            XYSeries below = newMarks(colour, mark(false, 0, 0));
            bins(line, envelope::hasMinusInfinity)
                    .forEach(bin -> below.add(line.middle(bin), scale.range().getLowerBound() - edge));
        }

        private static IntStream bins(Line line, IntPredicate test) {
            return IntStream.range(0, line.envelope().size()).filter(test);
        }

        /** A value between two gaps has no line to show it. */
        private static boolean needsDot(Envelope envelope, int bin) {
            boolean isJoined = (bin > 0 && envelope.hasFinite(bin - 1))
                    || (bin + 1 < envelope.size() && envelope.hasFinite(bin + 1));
            return envelope.hasFinite(bin) && (envelope.size() <= MOST_DOTS || !isJoined);
        }

        private XYSeries newSeries(String key, Color colour) {
            XYSeries series = new XYSeries(key, false);
            renderer.setSeriesPaint(all.getSeriesCount(), colour);
            all.addSeries(series);
            return series;
        }

        private XYSeries newMarks(Color colour, Shape shape) {
            int number = all.getSeriesCount();
            renderer.setSeriesLinesVisible(number, false);
            renderer.setSeriesShapesVisible(number, true);
            renderer.setSeriesShape(number, shape);
            renderer.setSeriesVisibleInLegend(number, false);
            return newSeries("marks " + number, colour);
        }
    }
}
