package org.tailfold;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.check.PullbackText;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.syntax.Parser;
import org.tailfold.compiler.syntax.Script;

/** A parsed formula, for any engine and any bindings. Immutable, and safe to share between threads. */
public final class Program {
    /** A text this short, or a formula this shallow, recurses too little to overflow an ordinary stack. */
    private static final int SHORT_TEXT = 200;

    static final int SHALLOW = 64;

    private final Script script;
    private final String sourceName;

    private Program(Script script, String sourceName) {
        this.script = script;
        this.sourceName = sourceName;
    }

    /**
     * Parses a formula. Types and shapes are checked when it meets its bindings.
     *
     * @throws FormulaException if the text is wrong, whatever the bindings
     */
    public static Program compile(String text) {
        return compile(text, "formula");
    }

    /** As {@link #compile(String)}; messages begin with the source's name, such as that of the file. */
    public static Program compile(String text, String sourceName) {
        Objects.requireNonNull(sourceName);
        try {
            Script script =
                    text.length() <= SHORT_TEXT ? Parser.parse(text) : Worker.call(() -> Parser.parse(text), () -> {});
            return new Program(script, sourceName);
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem, sourceName, text);
        }
    }

    public String text() {
        return script.text();
    }

    public String sourceName() {
        return sourceName;
    }

    /** The names that must be bound, in the order of their first use. */
    public List<String> inputs() {
        return script.inputNames();
    }

    /** The scalars that have a default, which a binding may override. */
    public List<String> params() {
        return script.paramNames();
    }

    public List<String> outputs() {
        return script.outputNames();
    }

    /** The names of the {@code find} statements, outputs or not. {@link Engine#describe} may have to run them. */
    public List<String> finds() {
        return script.findNames();
    }

    /** Whether it calls {@code rand} or {@code randn}. */
    public boolean isRandom() {
        return script.isRandom();
    }

    public Outline outline() {
        return Outline.of(script);
    }

    /**
     * The gradients of the sum of {@code real(conj(cotangent) * output)}, over all elements of these outputs, by these inputs or params.
     * A gradient has the axes with which its input is read.
     *
     * @throws IllegalArgumentException if a list is empty, or names what is no output, or what the formula does not {@linkplain Outline#read read}
     */
    public Pullback pullback(List<String> outputs, List<String> inputs) {
        if (outputs.isEmpty() || !outputs().containsAll(outputs)) {
            throw new IllegalArgumentException(outputs + " must be some of the outputs " + outputs());
        }
        if (inputs.isEmpty() || !outline().read().containsAll(inputs)) {
            throw new IllegalArgumentException(inputs + " must be some of the inputs and params whose values are read");
        }
        PullbackText written = new PullbackText(script, outputs, inputs);
        return new Pullback(compile(written.text(), "gradient of " + sourceName), written.cotangents());
    }

    /** Programs are equal if their texts and source names are. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Program program
                && text().equals(program.text())
                && sourceName.equals(program.sourceName);
    }

    @Override
    public int hashCode() {
        return text().hashCode();
    }

    @Override
    public String toString() {
        return text();
    }

    Script script() {
        return script;
    }

    /** Whether the passes over it need a {@link Worker}'s stack. */
    boolean isDeep() {
        return script.depth() > SHALLOW;
    }

    TailfoldException exceptionFor(Problem problem) {
        return Diagnosis.exceptionFor(problem, sourceName, text());
    }
}
