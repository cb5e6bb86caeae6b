package org.tailfold.compiler.plan;

import java.util.List;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;

/** One action of a run. */
public sealed interface Step permits Launch, Step.Fetch, Step.Deliver, Step.Clear, Step.Await {
    /** The buffers that must be in the machine's memory. */
    List<Buffer> buffers();

    /** Copies a box of an array that kernels cannot address into a dense staging buffer. */
    record Fetch(Buffer array, Box box, Buffer staging) implements Step {
        @Override
        public List<Buffer> buffers() {
            return List.of(staging);
        }
    }

    /** Copies a staging buffer into a box of an array that kernels cannot address. */
    record Deliver(Buffer staging, Buffer array, Box box) implements Step {
        @Override
        public List<Buffer> buffers() {
            return List.of(staging);
        }
    }

    record Clear(Buffer buffer) implements Step {
        @Override
        public List<Buffer> buffers() {
            return List.of(buffer);
        }
    }

    /** Waits for earlier launches. Their staging buffers are kept until then, so that the next block's copies get other memory. */
    record Await(List<Buffer> buffers) implements Step {}
}
