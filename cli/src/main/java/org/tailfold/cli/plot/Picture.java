package org.tailfold.cli.plot;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.font.FontRenderContext;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongFunction;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.Axis;
import org.tailfold.ElementType;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.FormatException;

/** A PNG with a panel for each matrix, a grid for each array of three axes, and below them the vectors. Scalars are left out. */
public final class Picture {
    static {
        System.setProperty("java.awt.headless", "true");
    }

    private static final int MOST_LABELS = 4;

    /** A batch's writer draws on one image throughout. New ones would pile up in the heap's old generation. */
    private static final ThreadLocal<@Nullable BufferedImage> CANVAS = new ThreadLocal<>();

    private Picture() {}

    /** Refuses what needs no bindings to rule out. */
    public static void check(Path path, Program program) throws FormatException {
        if (!path.toString().toLowerCase(Locale.ROOT).endsWith(".png")) {
            throw new FormatException("a plot is a PNG, so its path must end in .png");
        }
        for (String output : program.outputs()) {
            if (program.finds().contains(output)) {
                throw new FormatException(output + " is a find, and a plot shows only vectors and matrices");
            }
        }
        try {
            Style.LABEL.getLineMetrics("0", new FontRenderContext(null, true, false));
        } catch (RuntimeException | LinkageError | InternalError noFonts) {
            throw new FormatException(
                    "Java finds no font for the labels; install fontconfig and a font such as DejaVu");
        }
    }

    public static void check(List<Output> outputs) throws FormatException {
        for (Output output : outputs) {
            if (output.axes().size() > 3) {
                throw new FormatException(
                        output.name() + " has " + output.axes().size()
                                + " axes, and a plot shows at most three; make it a let, and output a part of it");
            }
            long panels = output.axes().size() == 3 ? output.axes().getFirst().length() : 1;
            if (panels < 1 || panels > Grid.MOST_PANELS) {
                throw new FormatException(output.name() + " would take " + panels + " panels, one for each "
                        + output.axes().getFirst().name() + ", and a plot shows 1 to " + Grid.MOST_PANELS);
            }
        }
        if (outputs.stream().allMatch(output -> output.axes().isEmpty())) {
            throw new FormatException("the formula has only scalars, and a plot shows vectors and matrices");
        }
    }

    public static void write(Results results, View view, Path file) throws IOException {
        check(results.outputs());
        BufferedImage image = draw(panels(results, view), CANVAS.get());
        CANVAS.set(image);
        // Given a file, ImageIO would hide why a write failed.
        try (OutputStream bytes = Files.newOutputStream(file);
                ImageOutputStream stream = new MemoryCacheImageOutputStream(bytes)) {
            ImageIO.write(image, "png", stream);
        } catch (IOException failure) {
            throw failure.getCause() instanceof IOException cause ? cause : failure;
        }
    }

    static List<Panel> panels(Results results, View view) {
        List<Panel> panels = new ArrayList<>();
        List<Lines> groups = new ArrayList<>();
        for (Output output : results.outputs()) {
            if (output.axes().isEmpty()
                    || isLabels(output, results)
                    || view.undrawn().contains(output.name())) {
                continue;
            }
            Tensor values = results.get(output.name());
            Axis first = output.axes().getFirst();
            LongFunction<String> titles = at -> title(first, at, results);
            if (values.rank() == 1) {
                place(Lines.Line.of(output, values, view), groups);
            } else if (values.rank() == 3) {
                panels.add(Grid.ofHeatMaps(output, values, titles, view));
            } else if (labels(first, results).isPresent() && values.size() > 0 && first.length() <= Grid.MOST_PANELS) {
                panels.add(Traces.of(output, values, titles, view));
            } else {
                panels.add(HeatMap.of(output, values, view));
            }
        }
        groups.forEach(group -> panels.add(group.panel()));
        return panels;
    }

    /** Whether it says what the values of another output's first index stand for, as {@code pairs[pair, side]} does. */
    private static boolean isLabels(Output output, Results results) {
        return output.axes().size() == 2
                && output.type() == ElementType.I64
                && output.name().equals(output.axes().getFirst().name() + "s")
                && output.axes().getLast().length() <= MOST_LABELS
                && results.outputs().stream()
                        .anyMatch(other -> !other.equals(output)
                                && startsWith(other, output.axes().getFirst()));
    }

    private static boolean startsWith(Output output, Axis index) {
        return !output.axes().isEmpty() && output.axes().getFirst().toString().equals(index.toString());
    }

    private static Optional<Tensor> labels(Axis index, Results results) {
        return results.outputs().stream()
                .filter(output -> startsWith(output, index) && isLabels(output, results))
                .map(output -> results.get(output.name()))
                .findFirst();
    }

    private static String title(Axis index, long position, Results results) {
        return index.name() + " " + index.valueAt(position)
                + labels(index, results)
                        .map(labels -> ": "
                                + Arrays.toString(labels.select(0, position).toLongArray()))
                        .orElse("");
    }

    private static void place(Lines.Line line, List<Lines> groups) {
        for (Lines group : groups) {
            if (group.offer(line)) {
                return;
            }
        }
        groups.add(new Lines(line));
    }

    static BufferedImage draw(List<Panel> panels) {
        return draw(panels, null);
    }

    private static BufferedImage draw(List<Panel> panels, @Nullable BufferedImage spare) {
        int height = panels.stream().mapToInt(Panel::height).sum();
        BufferedImage image = spare != null && spare.getHeight() == height
                ? spare
                : new BufferedImage(Style.WIDTH, height, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setColor(Color.WHITE);
        graphics.fillRect(0, 0, Style.WIDTH, height);
        int top = 0;
        for (Panel panel : panels) {
            panel.chart().draw(graphics, new Rectangle(0, top, Style.WIDTH, panel.height()));
            top += panel.height();
        }
        graphics.dispose();
        return image;
    }
}
