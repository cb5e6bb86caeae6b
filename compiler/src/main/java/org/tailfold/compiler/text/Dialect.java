package org.tailfold.compiler.text;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Op;

/**
 * The words in which one C differs from another. Its prelude defines the types {@code i8} to {@code u64}. The defaults
 * are those of plain C, which has no groups of threads.
 */
public interface Dialect {
    String prelude();

    /** What comes before a kernel's name. */
    String kernelPrefix(int groupSize, int groupsPerUnit);

    String localArray(String type, String name, long length);

    String groupNumber();

    String threadNumber();

    /** A call of a function of reals. */
    String call(Op op, Type type, List<String> arguments);

    /** The same bits as another type of that width. */
    String reinterpret(String value, String from, String to);

    String fetchAdd(String pointer, String value);

    /** What comes before a helper function's result type. */
    default String helperPrefix() {
        return "";
    }

    /** What comes before a pointer parameter's type. */
    default String globalPrefix() {
        return "";
    }

    default String restrict() {
        return "restrict";
    }

    /** An f64 as an f32. NVIDIA's compiler takes a plain cast for cheap, and moves it into inner loops. */
    default String narrowed(String value) {
        return "(float) " + value;
    }

    default String bitCount(String value) {
        return "popcount(" + value + ")";
    }

    /** The 64 bits of a product of two u64s that are below 2^32, as an i64. */
    default String wordProduct(String a, String b) {
        return "(i64) (" + a + " * " + b + ")";
    }

    default String barrier() {
        throw lacks("barriers");
    }

    /** Whoever sees this addition sees the thread's earlier stores too, in any group. */
    default String publishingFetchAdd(String pointer, String value) {
        throw lacks("fences between groups");
    }

    /** Adds to an integer, or raises one that is not wide, with no result. */
    default String atomic(Op op, boolean isWide, boolean isShared, String pointer, String value) {
        throw lacks("atomics without a result");
    }

    default String shuffle(String value, int bit) {
        throw lacks("shuffles");
    }

    /** The arguments are the statement's variables, then its values. */
    default String tensorProduct(List<String> arguments) {
        throw lacks("tensor cores");
    }

    /** Declares {@code name} as the elements at a pointer. */
    default String wideLoad(String name, String type, int width, String pointer, boolean isShared) {
        throw lacks("wide loads");
    }

    default String wideElement(String name, int position) {
        throw lacks("wide loads");
    }

    private IllegalArgumentException lacks(String feature) {
        return new IllegalArgumentException(getClass().getSimpleName() + " has no " + feature);
    }

    static String call(String function, List<String> arguments) {
        return function + "(" + String.join(", ", arguments) + ")";
    }
}
