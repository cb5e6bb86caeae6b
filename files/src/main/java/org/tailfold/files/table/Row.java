package org.tailfold.files.table;

import java.util.Arrays;
import java.util.List;

/**
 * A line's cells, with no spaces around them. Lines count from 1.
 *
 * @param mayBeComment whether it starts with a # that is no part of a quoted cell or of a spreadsheet's error value
 */
record Row(long line, List<String> cells, boolean mayBeComment) {
    Row(long line, List<String> cells) {
        this(line, cells, false);
    }

    int width() {
        return cells.size();
    }

    /** Empty past the row's end. */
    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    boolean isBlank() {
        return cells.isEmpty();
    }

    /** Whether it is only separators, as a spreadsheet saves an empty row. */
    boolean isBare() {
        return width() > 1 && cells.stream().allMatch(String::isEmpty);
    }

    boolean hasValue() {
        return cells.stream().anyMatch(cell -> Cells.isValue(cell) && (!cell.isEmpty() || width() == 1));
    }

    boolean hasValueAfterLabel() {
        return cells.stream().skip(1).anyMatch(cell -> !cell.isEmpty() && Cells.isValue(cell));
    }

    /** Whether it is several numbers under any separator, and so no title even if it does not fit the table. */
    boolean isOnlyNumbers() {
        String[] words = String.join(" ", cells).strip().split("[\\s,;]+", -1);
        return words.length > 1 && Arrays.stream(words).allMatch(Cells::isValue);
    }

    boolean hasDigit() {
        return cells.stream().anyMatch(cell -> cell.chars().anyMatch(Character::isDigit));
    }
}
