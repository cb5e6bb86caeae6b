package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/**
 * A program as text. A subexpression that is used twice is written once, as {@code %1}, so the text is as long as the
 * graph. Different things of one name are told apart as {@code i} and {@code i#2}. The text depends on nothing but the
 * program: checkpoints hold digests of it.
 */
public final class Printer {
    private static final Map<Op, String> INFIX = Map.ofEntries(
            Map.entry(Op.ADD, "+"),
            Map.entry(Op.SUBTRACT, "-"),
            Map.entry(Op.MULTIPLY, "*"),
            Map.entry(Op.DIVIDE, "/"),
            Map.entry(Op.LESS, "<"),
            Map.entry(Op.LESS_OR_EQUAL, "<="),
            Map.entry(Op.EQUAL, "=="),
            Map.entry(Op.AND, "and"),
            Map.entry(Op.OR, "or"));

    private final StringBuilder text = new StringBuilder();
    private final Function<Buffer, String> bufferNames;
    private final Map<Object, String> names = new HashMap<>();
    private final Map<String, Integer> namesakes = new HashMap<>();
    private final Set<Expr> shared = new HashSet<>();
    private final Set<Expr> visited = new HashSet<>();
    private int numbered;

    private Printer(List<Expr> roots, Function<Buffer, String> bufferNames) {
        this.bufferNames = bufferNames;
        Set<Expr> used = new HashSet<>();
        List<Expr> uses = new ArrayList<>(roots);
        Walk.nodes(roots, _ -> true).forEach(node -> uses.addAll(printedOperands(node)));
        for (Expr node : uses) {
            if (!used.add(node) && !node.operands().isEmpty()) {
                shared.add(node);
            }
        }
    }

    static String of(Program program) {
        LoweredSearch search = program.search();
        List<Expr> roots = new ArrayList<>();
        program.assignments().forEach(each -> roots.addAll(roots(each.axes(), List.of(each.value()))));
        program.stages().forEach(each -> roots.addAll(roots(each.axes(), each.roots())));
        if (search != null) {
            roots.addAll(roots(search.axes(), search.roots()));
        }
        Printer printer = new Printer(roots, Buffer::name);
        program.assignments().forEach(printer::print);
        program.stages().forEach(printer::print);
        if (search != null) {
            printer.print(search);
        }
        return printer.text.toString();
    }

    public static String of(Stage stage, Function<Buffer, String> bufferNames) {
        Printer printer = new Printer(roots(stage.axes(), stage.roots()), bufferNames);
        printer.print(stage);
        return printer.text.toString();
    }

    public static String of(List<Expr> values) {
        Printer printer = new Printer(values, Buffer::name);
        printer.define(values);
        printer.list(values);
        return printer.text.toString();
    }

    private static List<Expr> roots(List<Axis> axes, List<Expr> values) {
        return Stream.concat(axes.stream().map(Axis::count).filter(count -> !count.isKnown()), values.stream())
                .toList();
    }

    /** A count that is known is written as its value. */
    private static List<Expr> printedOperands(Expr node) {
        List<Expr> operands = node.operands();
        return Walk.isFold(node) && operands.getFirst().isKnown() ? operands.subList(1, operands.size()) : operands;
    }

    private void print(Assignment assignment) {
        open("for", assignment.axes(), List.of(assignment.value()));
        Buffer target = assignment.target();
        if (target == null) {
            line("raise ", assignment.value());
        } else {
            print(target, Axis.indices(assignment.axes()), assignment.value());
        }
    }

    private void print(Stage stage) {
        open("stage", stage.axes(), stage.roots());
        stage.writes().forEach(write -> print(write.buffer(), write.subscripts(), write.value()));
        raise(stage.fault());
    }

    private void print(LoweredSearch search) {
        open("search", search.axes(), search.roots());
        search.rangeFaults().forEach(this::raise);
        raise(search.fault());
        text.append("    find (");
        list(search.row());
        text.append(") if ");
        value(search.test());
        text.append('\n');
    }

    private void print(Buffer target, List<Expr> subscripts, Expr value) {
        text.append(
                switch (target.role()) {
                    case OUTPUT -> "    ";
                    case BANDED -> "    banded ";
                    default -> "    let ";
                });
        element(new LoadNode(target, value.graph().bool(true), subscripts));
        text.append(": ").append(lowerCase(target.element())).append(" = ");
        value(value);
        text.append('\n');
    }

    private void raise(Expr code) {
        if (!code.isConstant(0)) {
            line("raise ", code);
        }
    }

    private void open(String word, List<Axis> axes, List<Expr> values) {
        axes.forEach(axis -> name(axis.variable(), axis.name()));
        define(roots(axes, List.of()));
        text.append("  ").append(word).append(" (");
        for (int at = 0; at < axes.size(); at++) {
            text.append(at > 0 ? ", " : "");
            range(axes.get(at).index(), axes.get(at).count());
        }
        text.append(")\n");
        define(values);
    }

    /** Writes a line for each argument and shared node that has none yet. */
    private void define(List<Expr> nodes) {
        for (Expr node : nodes) {
            if (visited.add(node)) {
                define(printedOperands(node));
                if (node.head() instanceof Head.Argument argument) {
                    text.append("    ").append(name(node, argument.name())).append(" = ");
                    text.append(literal(argument.value())).append('\n');
                } else if (shared.contains(node)) {
                    String name = "%" + ++numbered;
                    line(name + " = ", node);
                    names.put(node, name);
                }
            }
        }
    }

    private void line(String start, Expr value) {
        text.append("    ").append(start);
        value(value);
        text.append('\n');
    }

    private void value(Expr node) {
        if (names.containsKey(node)) {
            text.append(names.get(node));
            return;
        }
        switch (node.head()) {
            case Head.Constant constant -> text.append(literal(constant.value()));
            case Head.Argument argument -> text.append(name(node, argument.name()));
            case Variable variable -> text.append(name(variable, variable.name()));
            case Head.Load _ -> element(LoadNode.of(node));
            case Head.Fold fold -> fold(FoldNode.of(node), fold.result());
            case Op op
            when INFIX.containsKey(op) -> {
                operand(node.operand(0));
                text.append(' ').append(INFIX.get(op)).append(' ');
                operand(node.operand(1));
            }
            case Op op -> {
                text.append(lowerCase(op == Op.CONVERT ? node.type() : op));
                text.append(op == Op.FROM_BITS ? "_" + lowerCase(node.type()) + "(" : "(");
                list(node.operands());
                text.append(')');
            }
        }
    }

    private void operand(Expr node) {
        boolean isInfix = node.head() instanceof Op op && INFIX.containsKey(op) && !names.containsKey(node);
        text.append(isInfix ? "(" : "");
        value(node);
        text.append(isInfix ? ")" : "");
    }

    private void element(LoadNode place) {
        text.append(name(place.buffer(), bufferNames.apply(place.buffer()))).append('[');
        list(place.subscripts());
        condition(place.guard());
        text.append(']');
    }

    private void fold(FoldNode fold, int result) {
        text.append(fold.reducer() instanceof Partial ? "partial_" : "");
        text.append(fold.reducer() instanceof Merging ? "merged_" : "");
        text.append(fold.reducer().name()).append('(');
        range(fold.index(), fold.count());
        condition(fold.filter());
        text.append(": ");
        list(fold.terms());
        text.append(result > 0 ? ")." + result : ")");
    }

    private void range(Expr index, Expr count) {
        value(index);
        text.append(" < ");
        if (count.isKnown()) {
            text.append(count.value());
        } else {
            operand(count);
        }
    }

    private void condition(Expr test) {
        if (!test.isTrue()) {
            text.append(" if ");
            value(test);
        }
    }

    private void list(List<Expr> values) {
        for (int at = 0; at < values.size(); at++) {
            text.append(at > 0 ? ", " : "");
            value(values.get(at));
        }
    }

    private String name(Object thing, String wanted) {
        return names.computeIfAbsent(thing, _ -> {
            int number = namesakes.merge(wanted, 1, Integer::sum);
            return number == 1 ? wanted : wanted + "#" + number;
        });
    }

    private static String literal(Value value) {
        return value.type() == Type.F32 ? value + "f" : value.toString();
    }

    private static String lowerCase(Enum<?> word) {
        return word.name().toLowerCase(Locale.ROOT);
    }
}
