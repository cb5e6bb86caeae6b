package org.tailfold.bench;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Tensor;

/** Makes one case's tensors on the device, and frees them. */
final class Inputs implements AutoCloseable {
    /** Five times an H100's L2 cache, and as much as a large server processor's L3. */
    private static final long PAST_ANY_CACHE = 256L << 20;

    private static final Program UNIFORM = Program.compile("x[i in 0..<n] = rand(seed, i)");

    /** The root fills all 53 bits, so that a sum has something to round. */
    private static final Program WIDE = Program.compile("x[i in 0..<n] = sqrt(f64(rand(seed, i)))");

    private final Engine engine;
    private final long shrink;
    private final List<Tensor> made = new ArrayList<>();
    private final List<Arena> files = new ArrayList<>();

    Inputs(Engine engine, long shrink) {
        this.engine = engine;
        this.shrink = shrink;
    }

    /** A length at the size that the user asked for. Short axes keep theirs, which is their point. */
    long scaled(long length) {
        return Math.max(Math.min(length, 3), length / shrink);
    }

    /** Row-major f32 values between 0 and 1, different at each call. */
    Tensor uniform(long... shape) {
        return generate(UNIFORM, ElementType.F32, shape);
    }

    /** As {@link #uniform}, in a temporary file that is mapped. */
    @SuppressWarnings("MustBeClosedChecker") // close closes the arena
    Tensor inFile(long rows, long columns) {
        files.add(Arena.ofShared());
        try (FileChannel file =
                FileChannel.open(Files.createTempFile("tailfold", ".bench"), READ, WRITE, DELETE_ON_CLOSE)) {
            MemorySegment memory =
                    file.map(FileChannel.MapMode.READ_WRITE, 0, rows * columns * Float.BYTES, files.getLast());
            Tensor flat = Tensor.of(memory, ElementType.F32, rows * columns);
            engine.run(UNIFORM, Map.of("n", flat.size(), "seed", 0), Map.of("x", flat))
                    .close();
            memory.force();
            return flat.reshape(rows, columns);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Tensor columnMajor(long rows, long columns) {
        return uniform(columns, rows).transpose();
    }

    Tensor positiveDoubles(long length) {
        return generate(WIDE, ElementType.F64, length);
    }

    /** Row-major values of a formula of {@code seed} and {@code i}, different at each call. */
    Tensor drawn(String element, ElementType type, long... shape) {
        return generate(Program.compile("x[i in 0..<n] = " + element), type, shape);
    }

    Tensor upload(Tensor onHost) {
        Tensor tensor = engine.upload(onHost);
        made.add(tensor);
        return tensor;
    }

    /** So many uniform vectors that none is still cached when its turn comes again. */
    List<Tensor> rotationOfUniform(long length) {
        List<Tensor> vectors = new ArrayList<>();
        while (vectors.size() * length * Float.BYTES < scaled(PAST_ANY_CACHE)) {
            vectors.add(uniform(length));
        }
        return vectors;
    }

    Tensor allocate(ElementType type, long... shape) {
        Tensor tensor = engine.allocate(type, shape);
        made.add(tensor);
        return tensor;
    }

    private Tensor generate(Program program, ElementType type, long... shape) {
        long count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        Tensor flat = allocate(type, count);
        engine.run(program, Map.of("n", count, "seed", made.size()), Map.of("x", flat))
                .close();
        return flat.reshape(shape);
    }

    @Override
    public void close() {
        made.forEach(Tensor::close);
        files.forEach(Arena::close);
    }
}
