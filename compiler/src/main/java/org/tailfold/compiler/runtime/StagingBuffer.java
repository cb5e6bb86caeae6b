package org.tailfold.compiler.runtime;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** A dense buffer that stands in for a box of a larger array. */
public record StagingBuffer(Buffer buffer, Box box) {
    public static StagingBuffer of(Buffer array, Box box) {
        return new StagingBuffer(
                new Buffer(
                        array.name(),
                        Buffer.Role.TEMPORARY,
                        HostCopies.dense(array.layout().slice(box)),
                        array.range()),
                box);
    }

    /** The stage, reading and writing these staging buffers in place of their arrays. */
    public static Stage through(Stage stage, Map<Buffer, StagingBuffer> staged) {
        Stage reading = stage.withRoots(Walk.rewrite(stage.roots(), node -> {
            StagingBuffer staging = node.head() instanceof Head.Load load ? staged.get(load.buffer()) : null;
            return staging == null
                    ? node
                    : stage.graph()
                            .load(
                                    staging.buffer,
                                    node.operand(0),
                                    staging.within(LoadNode.of(node).subscripts()));
        }));
        List<Write> writes = reading.writes().stream()
                .map(write -> {
                    StagingBuffer staging = staged.get(write.buffer());
                    return staging == null
                            ? write
                            : new Write(staging.buffer, staging.within(write.subscripts()), write.value());
                })
                .toList();
        return new Stage(reading.name(), reading.axes(), reading.reduced(), writes, reading.fault());
    }

    private List<Expr> within(List<Expr> subscripts) {
        if (box.origin().stream().allMatch(first -> first == 0)) {
            return subscripts;
        }
        return IntStream.range(0, subscripts.size())
                .mapToObj(axis -> subscripts
                        .get(axis)
                        .minus(subscripts
                                .get(axis)
                                .graph()
                                .argument("origin", box.origin().get(axis))))
                .toList();
    }
}
