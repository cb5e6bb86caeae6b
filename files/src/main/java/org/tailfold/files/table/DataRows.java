package org.tailfold.files.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;

/** The rows of a table that are data, and the columns that they use. */
final class DataRows {
    private static final int HEAD = 4096;
    private static final int LONGEST_FOOTER = 200;

    interface Action {
        void accept(long number, Row row) throws IOException;
    }

    private final MemorySegment file;
    private final Separator separator;
    private final Outline outline;
    private final boolean mayHaveQuotes;
    /** Python's csv module on Windows may end each line in CR CR LF, which reads as two lines. */
    private final int linesPerRow;

    private final int firstColumn;
    private final int endColumn;

    DataRows(MemorySegment file, Separator separator, Outline outline) {
        this.file = file;
        this.separator = separator;
        this.outline = outline;
        this.mayHaveQuotes = Rows.mayHaveQuotes(file);
        this.linesPerRow = Content.text(file, 0, HEAD).contains("\r\r\n") ? 2 : 1;
        int first = 0;
        int end = outline.width();
        while (end > 1 && outline.isUnused(end - 1)) {
            end--;
        }
        while (first < end - 1 && outline.isUnused(first)) {
            first++;
        }
        this.firstColumn = first;
        this.endColumn = end;
    }

    int firstColumn() {
        return firstColumn;
    }

    int endColumn() {
        return endColumn;
    }

    int width() {
        return endColumn - firstColumn;
    }

    /** Gives the count of rows. Text below the last is a footer, so text is held back until a row follows it. */
    long forEach(Action action) throws IOException {
        Rows rows = new Rows(file, separator, mayHaveQuotes);
        Pass pass = new Pass(action);
        List<Row> held = new ArrayList<>();
        int emptyLines = 0;
        for (Row row = rows.next(); row != null; row = rows.next()) {
            boolean isEmpty = row.isBlank() || (row.cell(0).isEmpty() && row.isBare());
            if (held.isEmpty()
                    ? pass.count > 0
                            && !isEmpty
                            && !row.mayBeComment()
                            && outline.mayStartFooter(row, emptyLines >= linesPerRow)
                    : held.size() < LONGEST_FOOTER && (isEmpty || !outline.resumes(row))) {
                held.add(row);
                continue;
            }
            for (Row earlier : held) {
                pass.accept(earlier);
            }
            held.clear();
            pass.accept(row);
            emptyLines = isEmpty ? emptyLines + 1 : 0;
        }
        return pass.count;
    }

    /**
     * Bare separators before a row are missing values, and so are blank lines between the rows of a single column.
     * After the last row they are nothing.
     */
    private final class Pass {
        private final Action action;
        private long count;
        private long missing;
        private long blankLines;

        Pass(Action action) {
            this.action = action;
        }

        void accept(Row row) throws IOException {
            if (row.isBlank()) {
                blankLines++;
                return;
            }
            missing += count > 0 && width() == 1 ? blankLines / linesPerRow : 0;
            blankLines = 0;
            if (row.mayBeComment() ? !outline.isDataDespiteHash(row) : row.line() < outline.firstLine()) {
                return;
            }
            if (row.cell(0).isEmpty() && row.isBare()) {
                missing++;
                return;
            }
            checkWidth(row);
            for (; missing > 0; missing--) {
                action.accept(count++, new Row(row.line() - missing, Collections.nCopies(outline.width(), "")));
            }
            action.accept(count++, row);
        }
    }

    private void checkWidth(Row row) throws FormatException {
        boolean fits = row.width() >= endColumn;
        for (int column = 0; column < firstColumn; column++) {
            fits &= row.cell(column).isEmpty();
        }
        for (int column = endColumn; column < row.width(); column++) {
            fits &= row.cell(column).isEmpty();
        }
        if (!fits) {
            String text = String.join(String.valueOf(separator.character), row.cells());
            throw new FormatException("line " + row.line() + " has " + row.width() + " cell"
                    + (row.width() == 1 ? "" : "s") + " ('" + Cells.shown(text) + "'), but the table has " + width()
                    + " column" + (width() == 1 ? "" : "s"));
        }
    }
}
