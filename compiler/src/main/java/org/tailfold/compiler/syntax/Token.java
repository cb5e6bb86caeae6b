package org.tailfold.compiler.syntax;

import org.tailfold.compiler.error.Span;

record Token(Kind kind, String text, Span span) {
    enum Kind {
        NAME,
        INTEGER,
        REAL,
        IMAGINARY_UNIT,
        /** An operator, a punctuation mark or a reserved word. */
        SYMBOL,
        /** A semicolon, or a line break that ends a statement. */
        SEPARATOR,
        END
    }

    boolean is(String spelling) {
        return text.equals(spelling);
    }

    boolean endsStatement() {
        return kind == Kind.SEPARATOR || kind == Kind.END;
    }

    /** For messages. */
    String description() {
        if (kind == Kind.END) {
            return "the end of the formula";
        }
        return is("\n") ? "the end of the line" : "'" + text + "'";
    }
}
