package org.tailfold.cli.plot;

import java.awt.Color;
import java.awt.Font;
import java.awt.RenderingHints;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.title.LegendTitle;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;

/** What all panels have in common. */
final class Style {
    static final int WIDTH = 1200;
    static final Color INK = new Color(0x222222);
    static final Font LABEL = new Font(Font.SANS_SERIF, Font.PLAIN, 17);
    static final Font TICK = new Font(Font.SANS_SERIF, Font.PLAIN, 14);

    private Style() {}

    static JFreeChart chart(XYPlot plot, boolean hasLegend) {
        JFreeChart chart = new JFreeChart(null, LABEL, plot, false);
        chart.setBackgroundPaint(Color.WHITE);
        chart.setPadding(new RectangleInsets(10, 4, 4, 30));
        chart.getRenderingHints().put(RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
        if (hasLegend) {
            LegendTitle legend = new LegendTitle(plot);
            legend.setItemFont(LABEL);
            legend.setItemPaint(INK);
            legend.setItemLabelPadding(new RectangleInsets(2, 4, 2, 18));
            legend.setPosition(RectangleEdge.TOP);
            chart.addLegend(legend);
        }
        return chart;
    }
}
