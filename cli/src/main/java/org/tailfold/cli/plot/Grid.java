package org.tailfold.cli.plot;

import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.Drawable;
import org.jfree.chart.ui.RectangleInsets;
import org.jspecify.annotations.Nullable;
import org.tailfold.Output;
import org.tailfold.Tensor;

/** A titled chart for each value of an array's first index. */
record Grid(
        List<JFreeChart> charts, int rowHeight, @Nullable PaintScaleLegend colourBar) implements Drawable {
    static final int MOST_PANELS = 300;
    static final int ROW_HEIGHT = 260;

    private static final int MOST_COLUMNS = 4;
    private static final int BAR_WIDTH = 140;

    /** The most pixels of a panel that its labels take, across and down. */
    private static final int LABELS = 130;

    /** @param titles gives each position's */
    static Panel of(
            List<JFreeChart> charts, LongFunction<String> titles, int rowHeight, @Nullable PaintScaleLegend colourBar) {
        for (int at = 0; at < charts.size(); at++) {
            charts.get(at).setTitle(new TextTitle(titles.apply(at), Style.LABEL));
            charts.get(at).setPadding(new RectangleInsets(6, 0, 0, 16));
            charts.get(at).setBackgroundPaint(null);
        }
        return new Panel(
                new Grid(charts, rowHeight, colourBar),
                Math.ceilDiv(charts.size(), columns(charts.size())) * rowHeight);
    }

    /** For three axes, all on one scale of colours. */
    static Panel ofHeatMaps(Output output, Tensor array, LongFunction<String> titles, View view) {
        int width = (Style.WIDTH - BAR_WIDTH) / columns(array.length(0));
        List<Envelope> envelopes = LongStream.range(0, array.length(0))
                .mapToObj(
                        at -> Envelope.ofMatrix(array.select(0, at), ROW_HEIGHT - LABELS, width - LABELS, view.isLog()))
                .toList();
        Span span = envelopes.stream().map(Envelope::span).reduce(Span.EMPTY, Span::union);
        List<HeatMap> maps = envelopes.stream()
                .map(envelope -> new HeatMap(output, envelope, span, view))
                .toList();
        return of(
                maps.stream().map(map -> map.chart(4)).toList(),
                titles,
                ROW_HEIGHT,
                maps.getFirst().colourBar());
    }

    static int columns(long charts) {
        return Math.clamp((long) Math.ceil(Math.sqrt((double) charts)), 1, MOST_COLUMNS);
    }

    @Override
    public void draw(Graphics2D graphics, Rectangle2D area) {
        int columns = columns(charts.size());
        int width = (Style.WIDTH - (colourBar == null ? 0 : BAR_WIDTH)) / columns;
        for (int at = 0; at < charts.size(); at++) {
            int left = at % columns * width;
            int top = at / columns * rowHeight;
            charts.get(at).draw(graphics, new Rectangle2D.Double(left, area.getY() + top, width, rowHeight));
        }
        if (colourBar != null) {
            graphics.setRenderingHints(charts.getFirst().getRenderingHints());
            double height = Math.min(area.getHeight(), 2 * rowHeight) - 30;
            colourBar.draw(
                    graphics, new Rectangle2D.Double(Style.WIDTH - BAR_WIDTH, area.getY() + 30, BAR_WIDTH, height));
        }
    }
}
