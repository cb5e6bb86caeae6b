package org.tailfold;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Layout;

/** SHA-256 digests of all that a run's results depend on. Stored checkpoints hold them, so they may never change. */
final class Fingerprint {
    private static final int ELEMENTS_AT_A_TIME = 1 << 20;

    private final MessageDigest digest;
    private final byte[] formula;
    private final byte[] inputs;
    private final boolean isRandom;

    Fingerprint(Call call, MathMode math, Monitor monitor) {
        try {
            this.digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError(impossible);
        }
        addLine(math.name());
        addLine(call.program().text());
        this.formula = digest.digest();
        new TreeMap<>(call.bindings()).forEach((name, binding) -> {
            switch (binding) {
                case Bindings.ScalarBinding scalar ->
                    addLine(name + " " + scalar.value().type() + " "
                            + scalar.value().bits());
                case Bindings.ArrayBinding array ->
                    addArray(array.isTypedScalar() ? name + " typed" : name, call.input(name), monitor);
            }
        });
        this.inputs = digest.digest();
        this.isRandom = call.program().isRandom();
    }

    byte[] formula() {
        return formula.clone();
    }

    byte[] inputs() {
        return inputs.clone();
    }

    /** Whether the results also depend on the release's random numbers. */
    boolean isRandom() {
        return isRandom;
    }

    /** In the order of storage, which is far quicker to read than any other. */
    private void addArray(String name, Tensor array, Monitor monitor) {
        Layout layout = array.layout();
        List<Integer> slowestFirst = IntStream.range(0, layout.rank())
                .boxed()
                .sorted(Comparator.comparingLong(
                        axis -> -Math.abs(layout.strides().get(axis))))
                .toList();
        addLine(name + " " + array.type().name() + layout.shape() + slowestFirst);
        Layout stored = Layouts.permute(
                layout, slowestFirst.stream().mapToInt(axis -> axis).toArray());
        for (Box box : Box.whole(stored.shape()).pieces(ELEMENTS_AT_A_TIME)) {
            monitor.stopIfCancelled();
            Layout packed = Layout.rowMajor(stored.element(), box.shape());
            byte[] bytes = new byte[(int) packed.denseBytes()];
            Copier.copy(array.buffer(), stored.slice(box), Buffer.Host.borrowing(MemorySegment.ofArray(bytes)), packed);
            digest.update(bytes);
        }
    }

    private void addLine(String text) {
        digest.update((text + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
