package org.tailfold.compiler.plan;

import java.util.function.BiConsumer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Code;

/** Independent pieces of loop code, numbered from 0, for work that is no stage. */
public record Tasks(Graph graph, String name, long count, double operationsEach, BiConsumer<Code, Expr> body) {}
