package org.tailfold.compiler.passes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

class VerifierTest {
    private final Graph graph = new Graph();
    private final Axis i = Axis.of(graph, "i", 10);
    private final Buffer x = vector("x", Buffer.Role.INPUT);
    private final Buffer t = vector("t", Buffer.Role.TEMPORARY);
    private final Buffer y = vector("y", Buffer.Role.OUTPUT);

    @Test
    void acceptsASoundProgram() {
        assertThat(Verifier.accepts(program(assign(t, read(x)), assign(y, read(t))), "test", false))
                .isTrue();
    }

    @Test
    void catchesAnUnboundVariable() {
        Expr stray = graph.index("j", i.count());
        assertBreach("j is not bound", program(assign(y, graph.load(x, List.of(stray)))));
        assertBreach("i is bound twice", program(Assignment.raising("y", List.of(i, i), i.index())));
    }

    @Test
    void catchesWrongTypes() {
        assertBreach("ADD takes [F32, F64]", program(assign(y, read(x).plus(read(x).to(Type.F64)))));
        assertBreach("y has another type", program(assign(y, read(x).to(Type.F64))));
        assertBreach("x needs integer subscripts", program(assign(y, graph.load(x, List.of(read(x))))));
        assertBreach("a fault code is no integer", program(Assignment.raising("y", List.of(i), read(x))));
    }

    @Test
    void catchesAWrongRank() {
        assertBreach("x has another rank", program(assign(y, graph.load(x, List.of(i.index(), i.index())))));
        assertBreach("y has another rank", program(Assignment.to(y, List.of(), read(x).constant(1))));
    }

    @Test
    void catchesABufferThatIsNotWrittenOnceAndFirst() {
        assertBreach("t is read before it is written", program(assign(y, read(t)), assign(t, read(x))));
        assertBreach("y is written twice", program(assign(y, read(x)), assign(y, read(x))));
        assertBreach("x is written twice", program(assign(x, read(x))));
        assertBreach("y is not written whole", program(assign(t, read(x))));
    }

    @Test
    void countsTheBoxesOfSeveralStages() {
        Stage whole = stage(null, read(x));
        Stage front = whole.restricted(0, 0, 6);
        assertThat(Verifier.accepts(program().withStages(List.of(front, whole.restricted(0, 6, 4))), "test", false))
                .isTrue();
        assertBreach("y is not written whole", program().withStages(List.of(front)));
        assertBreach("y is written twice", program().withStages(List.of(front, whole.restricted(0, 5, 5))));
    }

    @Test
    void catchesFoldsThatDoNotShareTheirCount() {
        Expr k = graph.index("k", i.count());
        Stage stage = stage(k, sum(k, graph.integer(9)).plus(sum(k, graph.integer(10))));
        assertBreach("differ in their counts", program().withStages(List.of(stage)));
        assertBreach("count uses its own index", program(assign(y, sum(k, k))));
    }

    @Test
    void catchesABandedArrayOnlyAfterBands() {
        Buffer band = vector("band", Buffer.Role.BANDED);
        Program program = program(assign(band, read(x)), assign(y, read(band)));
        assertThat(Verifier.accepts(program, "test", true)).isTrue();
        assertBreach("band is left in bands", program);
    }

    @Test
    void runsWithThePasses() {
        assertThatThrownBy(() -> Passes.whole(List.of(assign(y, read(t)), assign(t, read(x))), 1 << 20))
                .hasMessage("after the pass \"lower\", t is read before it is written whole");
    }

    private static void assertBreach(String message, Program program) {
        assertThatThrownBy(() -> Verifier.accepts(program, "test", false))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(message);
    }

    private static Buffer vector(String name, Buffer.Role role) {
        return new Buffer(name, role, Layout.rowMajor(Element.F32, List.of(10L)));
    }

    private Expr read(Buffer buffer) {
        return graph.load(buffer, List.of(i.index()));
    }

    private Expr sum(Expr index, Expr count) {
        List<Expr> terms = List.of(graph.load(x, List.of(index)));
        return graph.fold(new RealSum(Type.F32), index.asVariable(), count, graph.bool(true), terms)
                .getFirst()
                .to(Type.F32);
    }

    private Assignment assign(Buffer target, Expr value) {
        return Assignment.to(target, List.of(i), value);
    }

    private Stage stage(@Nullable Expr reduced, Expr value) {
        return new Stage("y", List.of(i), reduced, List.of(new Write(y, List.of(i.index()), value)), graph.integer(0));
    }

    private Program program(Assignment... assignments) {
        return new Program(List.of(x), List.of(y), List.of(assignments), List.of(), null);
    }
}
