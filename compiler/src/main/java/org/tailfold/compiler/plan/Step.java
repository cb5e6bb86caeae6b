package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;

/** One action of a run. */
public sealed interface Step permits Launch, Step.Fetch, Step.Deliver, Step.Clear, Step.Await, Step.Loop {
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

    /** Runs some launches so many times. */
    record Loop(long rounds, List<Step> body) implements Step {
        /** The steps, with the launches of each loop gathered. */
        static List<Step> gathered(List<Step> steps, int depth) {
            List<Step> all = new ArrayList<>();
            for (int at = 0, end; at < steps.size(); at = end) {
                Launch.Rounds rounds = roundsOf(steps.get(at), depth);
                end = at + 1;
                while (rounds != null && end < steps.size() && rounds.equals(roundsOf(steps.get(end), depth))) {
                    end++;
                }
                all.add(
                        rounds == null
                                ? steps.get(at)
                                : new Loop(rounds.count(), gathered(steps.subList(at, end), depth + 1)));
            }
            return all;
        }

        private static Launch.@Nullable Rounds roundsOf(Step step, int depth) {
            return step instanceof Launch launch && depth < launch.loops().size()
                    ? launch.loops().get(depth)
                    : null;
        }

        @Override
        public List<Buffer> buffers() {
            return body.stream()
                    .flatMap(step -> step.buffers().stream())
                    .distinct()
                    .toList();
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
