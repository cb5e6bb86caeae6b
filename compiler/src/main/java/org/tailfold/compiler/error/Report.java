package org.tailfold.compiler.error;

/** Writes a problem for people: its place and cause, the line with a caret below it, and the hint. */
public final class Report {
    /** The most code points that are shown on each side of the caret. */
    private static final int CONTEXT = 120;

    private Report() {}

    /** The result has no final line break. A problem with no place gives only its message and hint. */
    public static String render(Problem problem, String sourceName, String text) {
        StringBuilder report = new StringBuilder();
        if (problem.span().isPresent()) {
            Place place = Place.of(text, problem.span().get().start());
            String before = keepEnd(place.before());
            report.append(sourceName + ":" + place.line() + ":" + place.column() + ": " + problem.getMessage() + "\n");
            report.append(before).append(keepStart(place.after())).append('\n');
            before.codePoints().forEach(character -> report.append(blankAsWideAs(character)));
            report.append('^');
        } else {
            report.append(problem.getMessage());
        }
        problem.hint().ifPresent(hint -> report.append('\n').append(hint));
        return report.toString();
    }

    private static String keepEnd(String text) {
        return isShort(text) ? text : "..." + text.substring(text.offsetByCodePoints(text.length(), -CONTEXT));
    }

    private static String keepStart(String text) {
        return isShort(text) ? text : text.substring(0, text.offsetByCodePoints(0, CONTEXT)) + "...";
    }

    private static boolean isShort(String text) {
        return text.codePointCount(0, text.length()) <= CONTEXT;
    }

    private static String blankAsWideAs(int character) {
        if (character == '\t') {
            return "\t";
        }
        if (Character.getType(character) == Character.NON_SPACING_MARK) {
            return "";
        }
        boolean isKana = character >= 0x3041 && character <= 0x30FF;
        boolean isHangul = character >= 0xAC00 && character <= 0xD7A3;
        return isKana || isHangul || Character.isIdeographic(character) ? "  " : " ";
    }
}
