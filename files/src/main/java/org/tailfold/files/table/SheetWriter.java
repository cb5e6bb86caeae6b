package org.tailfold.files.table;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.ElementType;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.PartialFile;

/** Writes a {@link Sheet}. Results are computed into scratch files, so they need no memory, and printed from there. */
final class SheetWriter implements OutputFormat.Writer {
    /** An output's row-major values. A scalar's rows are 0 apart. */
    private record Block(MemorySegment values, ElementType type, long columns, long rowStride) {}

    private final List<Output> outputs;
    private final PartialFile file;
    private final Map<String, Tensor> targets = new HashMap<>();

    SheetWriter(List<Output> outputs, PartialFile file) {
        this.outputs = outputs;
        this.file = file;
    }

    @Override
    public Map<String, Tensor> targets() throws IOException {
        for (Output output : outputs) {
            if (output.isShapeKnown() && !targets.containsKey(output.name())) {
                targets.put(output.name(), scratch(output));
            }
        }
        return Map.copyOf(targets);
    }

    @Override
    public void write(Results results) throws IOException {
        Sheet sheet = Sheet.of(results.outputs());
        List<Block> blocks = new ArrayList<>();
        for (Output output : results.outputs()) {
            blocks.add(block(output, results.get(output.name())));
        }
        // A channel, since an interrupt stops it.
        try (Writer text = Channels.newWriter(FileChannel.open(file.path(), StandardOpenOption.WRITE), UTF_8);
                CsvWriter csv =
                        CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(text)) {
            // Without the mark, Excel takes the file to be in a local code page.
            if (sheet.header().anyMatch(name -> name.chars().anyMatch(c -> c > Byte.MAX_VALUE))) {
                text.write('\ufeff');
            }
            CsvWriter.CsvWriterRecord header = csv.writeRecord();
            sheet.header().forEach(header::writeField);
            header.endRecord();
            for (long row = 0; row < sheet.rowCount(); row++) {
                writeRow(csv.writeRecord(), sheet, blocks, row);
            }
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    private static void writeRow(CsvWriter.CsvWriterRecord record, Sheet sheet, List<Block> blocks, long row) {
        if (sheet.showsAxis()) {
            record.writeField(sheet.axis().orElseThrow().coordinateAt(row).toString());
        }
        for (Block block : blocks) {
            for (long column = 0; column < block.columns(); column++) {
                record.writeField(text(block, row * block.rowStride() + column));
            }
        }
        record.endRecord();
    }

    private Block block(Output output, Tensor result) throws IOException {
        Tensor dense = result;
        if (!result.isRowMajor() || result.isResident()) {
            dense = scratch(output);
            result.copyTo(dense);
        }
        Tensor parts = dense.parts();
        MemorySegment values = output.bytes() == 0
                ? MemorySegment.NULL
                : parts.segment().asSlice(parts.offset() * parts.type().bytes());
        long columns = Sheet.columnCount(output);
        return new Block(values, parts.type(), columns, output.axes().isEmpty() ? 0 : columns);
    }

    private Tensor scratch(Output output) throws IOException {
        return Tensor.of(file.scratch(output.bytes()), output.type(), output.shape());
    }

    /** The shortest digits that give the value back, and the word for infinity that MATLAB and NumPy both read. */
    private static String text(Block block, long at) {
        String text = switch (block.type()) {
            case BOOL -> block.values().get(JAVA_BYTE, at) == 0 ? "0" : "1";
            case F32 -> Float.toString(block.values().getAtIndex(JAVA_FLOAT_UNALIGNED, at));
            case F64 -> Double.toString(block.values().getAtIndex(JAVA_DOUBLE_UNALIGNED, at));
            default -> Long.toString(block.values().getAtIndex(JAVA_LONG_UNALIGNED, at));
        };
        return text.replace("Infinity", "Inf");
    }
}
