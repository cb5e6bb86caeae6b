package org.tailfold.cli;

import java.util.Arrays;
import org.tailfold.Tensor;

/** The signals and the taper of {@code xcov}. */
record XcovInputs(long window, boolean peak) implements InputRule {
    private static final int LONGEST_SHOWN = 80;

    @Override
    public String label(String name) {
        return switch (name) {
            case "x", XcovFormula.CHANNELS -> "X";
            case "y" -> "Y";
            default -> "--taper";
        };
    }

    @Override
    public Object fit(String name, String text, Object value) {
        if (name.matches("[LWH]|rate")) {
            return value;
        }
        String subject = label(name) + (text.length() > LONGEST_SHOWN ? "" : " (" + text + ")");
        if (!(value instanceof Tensor array) || array.rank() == 0) {
            throw new BadArgument(subject + " is one number, and must be a list or an array");
        }
        if (array.type().isComplex() && (peak || name.equals("w"))) {
            throw new BadArgument(subject + " is complex, and must be real" + (peak ? " for --peak" : ""));
        }
        long axes = Arrays.stream(array.shape()).filter(length -> length != 1).count();
        if (name.equals(XcovFormula.CHANNELS)) {
            return channels(subject, array, axes);
        }
        if (axes > 1) {
            throw new BadArgument(subject + " is " + array + ", and must be a vector; take a slice such as ["
                    + (array.length(0) < array.length(1) ? "0,:" : ":,0") + "]"
                    + (name.equals("w") ? "" : ", or give one matrix alone for all pairs of its channels"));
        }
        if (name.equals("w")) {
            checkTaper(subject, array);
        }
        return array;
    }

    /** With a row for each. */
    private static Tensor channels(String subject, Tensor matrix, long axes) {
        if (axes != 2 || matrix.rank() != 2 || matrix.size() == 0) {
            throw new BadArgument(subject + " is " + matrix + "; give a matrix of channels, or two signals X and Y");
        }
        if (matrix.length(0) == matrix.length(1)) {
            throw new BadArgument(
                    subject + " is square, so either axis may be time; give two of its channels as X and Y");
        }
        return matrix.length(0) < matrix.length(1) ? matrix : matrix.transpose();
    }

    private void checkTaper(String subject, Tensor weights) {
        if (weights.size() != window) {
            throw new BadArgument(subject + " has " + weights.size() + " weights, but --window is " + window);
        }
        if (!Arrays.stream(weights.toDoubleArray()).allMatch(weight -> weight >= 0 && Double.isFinite(weight))) {
            throw new BadArgument(subject + " has a weight that is negative or not finite");
        }
    }
}
