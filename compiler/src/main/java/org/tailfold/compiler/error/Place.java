package org.tailfold.compiler.error;

/**
 * Where an offset lies in a formula's text. Lines and columns count from 1, and columns count code points.
 *
 * @param before the line's text up to the offset
 * @param after the rest of the line
 */
public record Place(int line, int column, String before, String after) {
    public static Place of(String text, int offset) {
        int start = text.startsWith("\uFEFF") ? 1 : 0;
        int at = Math.clamp(offset, start, text.length());
        int line = 1;
        for (int scan = start; scan < at; scan++) {
            if (isLineBreak(text.charAt(scan)) && !text.startsWith("\r\n", scan)) {
                line++;
                start = scan + 1;
            }
        }
        int end = at;
        while (end < text.length() && !isLineBreak(text.charAt(end))) {
            end++;
        }
        return new Place(line, text.codePointCount(start, at) + 1, text.substring(start, at), text.substring(at, end));
    }

    private static boolean isLineBreak(char character) {
        return character == '\n' || character == '\r';
    }
}
