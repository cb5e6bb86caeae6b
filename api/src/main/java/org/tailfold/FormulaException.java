package org.tailfold;

/** The formula's text is wrong, whatever the inputs. */
public final class FormulaException extends TailfoldException {
    private static final long serialVersionUID = 1;

    FormulaException(Diagnosis diagnosis) {
        super(diagnosis);
    }
}
