package org.tailfold.cli.plot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.AxisState;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.Tick;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.data.Range;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;

class PictureTest {
    private static final Color DARKEST_RED = new Color(0x67001f);
    private static final Color DARKEST_BLUE = new Color(0x053061);
    private static final View LOG = View.PLAIN.withLog(true);
    private static final Color PURPLE = new Color(0x440154);

    @Test
    void aHeatMapHasTrueIndexValuesAndIsCentredOnZeroIfSigned() {
        Panel panel = panels("c[lag in -2..2, t in 100..130 by 10] = lag + 1").getFirst();
        XYPlot plot = chart(panel).getXYPlot();
        assertThat(plot.getDomainAxis().getLabel()).isEqualTo("t");
        assertThat(plot.getDomainAxis().getRange()).isEqualTo(new Range(95, 135));
        assertThat(plot.getRangeAxis().getRange()).isEqualTo(new Range(-2.5, 2.5));
        assertThat(colourRange(panel)).isEqualTo(new Range(-3, 3));
        BufferedImage image = Picture.draw(List.of(panel));
        assertThat(new Color(image.getRGB(600, 40)))
                .as("the greatest lag, on top")
                .isEqualTo(DARKEST_RED);
        assertThat(colourRange(panels("c[i in 2..5, j in 0..1] = i").getFirst()))
                .isEqualTo(new Range(2, 5));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1234, 200_001, 389_474})
    void oneCellAmongManyColumnsStaysVisible(int time) {
        BufferedImage image = draw("c[i in 0..2, t in 0..<389475] = where(t == %d, i - 1, 0)".formatted(time));
        assertThat(count(image, DARKEST_RED)).isGreaterThan(100);
        assertThat(count(image, DARKEST_BLUE)).isGreaterThan(100);
    }

    @Test
    void threeAxesAreAGridOnOneScaleWhoseLabelsTitleIt() {
        List<Panel> panels = panels("""
                c[pair in 1..6, i in 0..999, t in 0..4999] = where(i == 999 and t == 0 and pair == 5, -1, pair // 6 / 2)
                pairs[pair in 1..6, side in 0..1] = pair + side
                """);
        assertThat(panels).hasSize(1);
        Grid grid = (Grid) panels.getFirst().chart();
        assertThat(grid.charts()).hasSize(6);
        assertThat(grid.charts().getLast().getTitle().getText()).isEqualTo("pair 6: [6, 7]");
        assertThat(Objects.requireNonNull(grid.colourBar()).getAxis().getRange())
                .isEqualTo(new Range(-1, 1));
        BufferedImage image = Picture.draw(panels);
        assertThat(count(image.getSubimage(353, 260, 353, 260), DARKEST_BLUE)).isPositive();
        assertThat(count(image.getSubimage(0, 0, 1059, 260), DARKEST_BLUE)).isZero();
    }

    @Test
    void theOutermostOfManyRowsStayVisibleBelowALegend() {
        BufferedImage image =
                draw("c[i in 0..5000, t in 0..1] = where(i % 5000 == 0, i - 2500, where(t == 0, nan, 0))");
        assertThat(count(image, DARKEST_RED)).isGreaterThan(900);
        assertThat(count(image, DARKEST_BLUE)).isGreaterThan(900);
    }

    @Test
    void aNarrowDipInPositiveDataStaysVisible() {
        assertThat(count(draw("c[i in 0..1, t in 0..<50000] = where(t == 777, 1, 9)"), PURPLE))
                .isGreaterThan(400);
    }

    @Test
    void nanAndTheInfinitiesHaveTheirOwnColours() {
        BufferedImage image = draw("c[i in -1..2, j in 0..1] = where(i == 2, j, i / 0)");
        for (Color colour : List.of(Colours.NAN, Colours.PLUS_INFINITY, Colours.MINUS_INFINITY, PURPLE)) {
            assertThat(count(image, colour)).isGreaterThan(40_000);
        }
    }

    @Test
    void aSpikeInALongLineReachesTheTopOfItsPanel() {
        BufferedImage image = draw("x[t in 0..<389475] = where(t == 200001, 1, 0)");
        assertThat(IntStream.range(0, Style.WIDTH).filter(x -> {
                    Color pixel = new Color(image.getRGB(x, 40));
                    return pixel.getBlue() - pixel.getRed() > 80;
                }))
                .isNotEmpty()
                .allMatch(x -> Math.abs(x - 650) < 20);
    }

    @Test
    void linesShareAPanelUnlessTheirIndicesOrScalesDiffer() {
        List<Panel> panels =
                panels("a[i in 0..9] = i; n = 3; k[j in 0..5] = j; größe[i in 0..9] = -i; tiny[i in 0..9] = i / 1000");
        assertThat(panels)
                .map(panel -> chart(panel).getXYPlot().getRangeAxis().getLabel())
                .containsExactly("", "k", "tiny");
        assertThat(chart(panels.getFirst()).getLegend()).isNotNull();
        assertThat(chart(panels.getFirst()).getXYPlot().getLegendItems().get(1).getLabel())
                .isEqualTo("größe");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "7.5",
                "nan",
                "inf",
                "i > 0",
                "f32(i)",
                "9000000000000000000 + i",
                "1.7e308 * (i - 1)",
                "5e-324 * i",
                "1 + 2e-16 * i",
                "1 + 1e-12 * i"
            })
    void anyValuesGetAScaleWithDistinctLabels(String value) {
        for (String end : List.of("-1", "0", "2")) {
            List<Panel> panels =
                    panels("m[i in 0..%s, j in 4000000000000000000..4000000000000000001] = %s; v[i in 0..%1$s] = %2$s"
                            .formatted(end, value));
            assertThat(Picture.draw(panels).getHeight()).isEqualTo(940);
            NumberAxis axis = (NumberAxis) chart(panels.getLast()).getXYPlot().getRangeAxis();
            assertThat(axis.getTickUnit().valueToString(axis.getLowerBound()))
                    .isNotEqualTo(axis.getTickUnit().valueToString(axis.getUpperBound()));
        }
    }

    @Test
    void aRatePutsTimedIndicesInSeconds() {
        View view = new View(List.of("lag", "t"), 100, List.of(), false);
        XYPlot map = chart(panels("c[lag in -2..2, t in 100..130 by 10] = lag", view)
                        .getFirst())
                .getXYPlot();
        XYPlot line = chart(panels("lag[i in 0..2] = i / 4", view).getFirst()).getXYPlot();

        assertThat(map.getDomainAxis().getLabel()).isEqualTo("t (s)");
        assertThat(map.getDomainAxis().getRange()).isEqualTo(new Range(0.95, 1.35));
        assertThat(ticks(map.getRangeAxis())).contains("-0.020", "0.000", "0.020");
        assertThat(line.getDomainAxis().getLabel()).isEqualTo("i");
        assertThat(line.getRangeAxis().getLabel()).isEqualTo("lag (s)");
        assertThat(line.getRangeAxis().getUpperBound()).isBetween(0.5, 0.55);
    }

    @Test
    void labelledRowsAreAGridOfLinesThatShowsEvenOneMissingValue() {
        List<Panel> panels = panels("""
                pairs[pair in 0..3, side in 0..1] = pair + side
                lag[pair in 0..3, t in 0..<5000] = where(pair == 3 and t == 2500, nan, pair)
                peak[pair in 0..3, t in 0..<5000] = t
                """, new View(List.of(), 1, List.of("peak"), false));

        assertThat(panels).hasSize(1);
        List<JFreeChart> charts = ((Grid) panels.getFirst().chart()).charts();
        assertThat(charts).map(chart -> chart.getTitle().getText()).endsWith("pair 2: [2, 3]", "pair 3: [3, 4]");
        assertThat(charts)
                .allMatch(chart -> chart.getXYPlot().getRangeAxis().getRange().contains(3));
        BufferedImage image = Picture.draw(panels);
        assertThat(count(image.getSubimage(700, 300, 450, 140), Traces.GAP)).isBetween(140L, 280L);
        assertThat(count(image.getSubimage(100, 300, 450, 140), Traces.GAP)).isZero();
        assertThat(count(image.getSubimage(600, 260, 600, 60), Lines.COLOURS.getFirst()))
                .isGreaterThan(800);
        assertThat(count(image.getSubimage(0, 260, 600, 60), Lines.COLOURS.getFirst()))
                .isZero();
    }

    @Test
    void aLogScaleSpansThePositiveValuesInDecades() {
        XYPlot wide = chart(panels("p[f in -2..8] = where(f < 0, f + 1, 10.0^(f - 4))", LOG)
                        .getFirst())
                .getXYPlot();
        XYPlot narrow = chart(panels("p[f in 1..30] = f", LOG).getFirst()).getXYPlot();

        assertThat(ticks(wide.getRangeAxis()))
                .containsExactly("1e-4", "0.001", "0.01", "0.1", "1", "10", "100", "1000", "1e4");
        assertThat(wide.getDataset().getYValue(0, 2)).as("0 is a gap").isNaN();
        assertThat(wide.getDataset().getYValue(0, 4)).isCloseTo(-4, within(1e-12));
        assertThat(ticks(narrow.getRangeAxis())).containsExactly("1", "2", "5", "10", "20");
    }

    @Test
    void aLogHeatMapIsGreyAtOrBelowZero() {
        List<Panel> panels = panels("p[i in -1..3, j in 0..1] = where(i < 1, i, 100.0^i)", LOG);

        assertThat(colourRange(panels.getFirst())).isEqualTo(new Range(2, 6));
        BufferedImage image = Picture.draw(panels);
        assertThat(new Color(image.getRGB(600, 180))).as("the middle colour").isEqualTo(new Color(0x21918c));
        assertThat(new Color(image.getRGB(600, 350))).isEqualTo(Colours.NAN);
        assertThat(new Color(image.getRGB(600, 450))).isEqualTo(Colours.NAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "3.3", "inf", "nan", "where(i == 0, 5e-324, 1.7e308)"})
    void anyValuesGetALogScale(String value) {
        List<Panel> panels = panels("""
                m[i in 0..1, j in 0..1] = %1$s; v[i in 0..1] = %1$s
                pairs[pair in 0..1, side in 0..1] = side; r[pair in 0..1, i in 0..1] = %1$s
                """.formatted(value), LOG);

        assertThat(Picture.draw(panels).getHeight()).isEqualTo(1200);
        assertThat(ticks(chart(panels.getLast()).getXYPlot().getRangeAxis()))
                .hasSizeBetween(2, 12)
                .doesNotHaveDuplicates();
    }

    private static List<String> ticks(ValueAxis axis) {
        Graphics2D graphics = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics();
        axis.setAutoTickUnitSelection(false);
        List<?> ticks = axis.refreshTicks(graphics, new AxisState(), new Rectangle(400, 400), RectangleEdge.LEFT);
        return ticks.stream().map(tick -> ((Tick) tick).getText()).toList();
    }

    private static Range colourRange(Panel panel) {
        return ((PaintScaleLegend) chart(panel).getSubtitles().getLast())
                .getAxis()
                .getRange();
    }

    /** The colour bar adds at most a few rows of its narrow strip. */
    private static long count(BufferedImage image, Color colour) {
        return IntStream.of(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .filter(pixel -> pixel == colour.getRGB())
                .count();
    }

    private static BufferedImage draw(String formula) {
        return Picture.draw(panels(formula));
    }

    private static List<Panel> panels(String formula) {
        return panels(formula, View.PLAIN);
    }

    private static List<Panel> panels(String formula, View view) {
        try (Engine engine = Engine.open(Device.cpu());
                Results results = engine.run(Program.compile(formula), Map.of())) {
            return Picture.panels(results, view);
        }
    }

    private static JFreeChart chart(Panel panel) {
        return (JFreeChart) panel.chart();
    }
}
