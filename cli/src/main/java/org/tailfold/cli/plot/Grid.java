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
import org.tailfold.Output;
import org.tailfold.Tensor;

/** An array of three axes: a heat map for each value of the first, all on one scale of colours. */
record Grid(List<JFreeChart> maps, int columns, PaintScaleLegend colourBar) implements Drawable {
    static final int MOST_PANELS = 300;

    private static final int MOST_COLUMNS = 4;
    private static final int ROW_HEIGHT = 260;
    private static final int BAR_WIDTH = 140;

    /** The most pixels of a panel that its labels take, across and down. */
    private static final int LABELS = 130;

    /** @param titles gives each position's */
    static Panel of(Output output, Tensor array, LongFunction<String> titles) {
        long count = array.length(0);
        int columns = Math.clamp((long) Math.ceil(Math.sqrt((double) count)), 1, MOST_COLUMNS);
        List<Envelope> envelopes = LongStream.range(0, count)
                .mapToObj(at -> Envelope.ofMatrix(array.select(0, at), ROW_HEIGHT - LABELS, width(columns) - LABELS))
                .toList();
        Span span = envelopes.stream().map(Envelope::span).reduce(Span.EMPTY, Span::union);
        List<JFreeChart> maps = LongStream.range(0, count)
                .mapToObj(at -> {
                    JFreeChart map = new HeatMap(output, envelopes.get((int) at), span).chart(4);
                    map.setTitle(new TextTitle(titles.apply(at), Style.LABEL));
                    map.setPadding(new RectangleInsets(6, 0, 0, 16));
                    return map;
                })
                .toList();
        PaintScaleLegend bar = new HeatMap(output, envelopes.getFirst(), span).colourBar();
        return new Panel(new Grid(maps, columns, bar), Math.ceilDiv(maps.size(), columns) * ROW_HEIGHT);
    }

    private static int width(int columns) {
        return (Style.WIDTH - BAR_WIDTH) / columns;
    }

    @Override
    public void draw(Graphics2D graphics, Rectangle2D area) {
        int width = width(columns);
        for (int at = 0; at < maps.size(); at++) {
            int left = at % columns * width;
            int top = at / columns * ROW_HEIGHT;
            maps.get(at).draw(graphics, new Rectangle2D.Double(left, area.getY() + top, width, ROW_HEIGHT));
        }
        graphics.setRenderingHints(maps.getFirst().getRenderingHints());
        double height = Math.min(area.getHeight(), 2 * ROW_HEIGHT) - 30;
        colourBar.draw(graphics, new Rectangle2D.Double(Style.WIDTH - BAR_WIDTH, area.getY() + 30, BAR_WIDTH, height));
    }
}
