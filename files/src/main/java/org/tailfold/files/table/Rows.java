package org.tailfold.files.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SegmentStream;

/** A file's lines as rows, blank lines and comments included. */
final class Rows {
    /** So many rows that fit a separator are no accident of a title or a footer. */
    static final int ENOUGH = 10;

    private static final int SAMPLE_ROWS = 500;
    private static final int SAMPLE_CHARACTERS = 1 << 20;
    /** A signal may be saved as one row. */
    private static final int LONGEST_ROW = 1 << 28;
    /** No text file has these, so FastCSV gives whole lines. */
    private static final char NO_SEPARATOR = '\0';

    private static final char NO_QUOTE = '\1';
    /** A spreadsheet's error value, which is a cell and no comment. */
    private static final Pattern SPREADSHEET_ERROR =
            Pattern.compile("#(N/A|NV|NAME\\?|(DIV/0|VALUE|WERT|NUM|ZAHL|REF|NULL)!)(\\s*$|[,;\t].*)");

    private final Separator separator;
    private final Iterator<CsvRecord> records;
    private long line;

    /** FastCSV reads faster where it need not look for spaces around quotes. */
    Rows(MemorySegment file, Separator separator, boolean mayHaveQuotes) {
        this.separator = separator;
        boolean bySpaces = separator == Separator.SPACES;
        CsvRecordHandler handler = CsvRecordHandler.of(limits ->
                limits.maxRecordSize(LONGEST_ROW).maxFieldSize(LONGEST_ROW).maxFields(LONGEST_ROW));
        this.records = CsvReader.builder()
                .fieldSeparator(bySpaces ? NO_SEPARATOR : separator.character)
                .quoteCharacter(bySpaces ? NO_QUOTE : '"')
                .trimWhitespacesAroundQuotes(
                        mayHaveQuotes && (separator == Separator.COMMA || separator == Separator.SEMICOLON))
                .allowUnclosedQuote(false)
                .commentStrategy(CommentStrategy.READ)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .detectBomHeader(true)
                .maxBufferSize(LONGEST_ROW)
                .build(handler, new SegmentStream(file), UTF_8)
                .iterator();
    }

    static boolean mayHaveQuotes(MemorySegment file) {
        for (long at = 0; at < file.byteSize(); at++) {
            if (file.get(ValueLayout.JAVA_BYTE, at) == '"') {
                return true;
            }
        }
        return false;
    }

    /** The first rows that are neither blank nor may be comments. A table's form is told from them. */
    static List<Row> sample(MemorySegment file, Separator separator) throws IOException {
        return sample(file, separator, row -> !row.mayBeComment());
    }

    /** A fault after the first row is left to the reading. */
    static List<Row> sample(MemorySegment file, Separator separator, Predicate<Row> isWanted) throws IOException {
        Rows rows = new Rows(file, separator, true);
        List<Row> sample = new ArrayList<>();
        long characters = 0;
        while (sample.size() < SAMPLE_ROWS && (characters < SAMPLE_CHARACTERS || sample.size() < ENOUGH)) {
            Row row;
            try {
                row = rows.next();
            } catch (FormatException fault) {
                if (sample.isEmpty()) {
                    throw fault;
                }
                break;
            }
            if (row == null) {
                break;
            }
            if (!row.isBlank() && isWanted.test(row)) {
                sample.add(row);
                characters += row.cells().stream().mapToLong(String::length).sum();
            }
        }
        return sample;
    }

    /** Null at the end. */
    @Nullable
    Row next() throws IOException {
        try {
            if (!records.hasNext()) {
                return null;
            }
            CsvRecord record = records.next();
            line = record.getStartingLineNumber();
            String first = record.isComment() ? "#" + record.getField(0) : record.getField(0);
            boolean mayBeComment = (record.isComment() || isIndentedComment(first))
                    && !SPREADSHEET_ERROR.matcher(first.stripLeading()).matches();
            return new Row(line, cells(record.isComment() ? fields(first) : record.getFields()), mayBeComment);
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        } catch (CsvParseException _) {
            throw new FormatException("a row after line " + line + " has a quote that is not closed, or text after"
                    + " its closing quote, or is longer than " + LONGEST_ROW + " characters");
        }
    }

    /** FastCSV leaves a line that starts with # whole. */
    private List<String> fields(String text) {
        if (separator == Separator.SPACES) {
            return List.of(text);
        }
        if (text.indexOf('"') < 0) {
            return List.of(text.split(String.valueOf(separator.character), -1));
        }
        try {
            return CsvReader.builder()
                    .fieldSeparator(separator.character)
                    .trimWhitespacesAroundQuotes(separator != Separator.TAB)
                    .ofSingleCsvRecord(text)
                    .getFields();
        } catch (CsvParseException _) {
            // A comment's quotes need not pair up.
            return List.of(text);
        }
    }

    private List<String> cells(List<String> fields) {
        if (fields.size() == 1 && fields.getFirst().isBlank()) {
            return List.of();
        }
        if (separator == Separator.SPACES) {
            return words(String.join(String.valueOf(NO_SEPARATOR), fields));
        }
        List<String> cells = new ArrayList<>(fields.size());
        for (String field : fields) {
            cells.add(field.strip());
        }
        return cells;
    }

    private static boolean isIndentedComment(String cell) {
        String text = cell.stripLeading();
        return text.length() < cell.length() && text.startsWith("#");
    }

    /** Splits at runs of spaces that are outside quotes. */
    private static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        for (int at = 0; at < text.length(); at++) {
            if (Character.isWhitespace(text.charAt(at))) {
                continue;
            }
            int closingQuote = text.charAt(at) == '"' ? text.indexOf('"', at + 1) : -1;
            int end = Math.max(at, closingQuote);
            while (end < text.length() && !Character.isWhitespace(text.charAt(end))) {
                end++;
            }
            words.add(
                    closingQuote == end - 1
                            ? text.substring(at + 1, closingQuote).strip()
                            : text.substring(at, end));
            at = end;
        }
        return words;
    }
}
