package org.tailfold.compiler.text;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Addressing;

/** The expressions of one statement as C. A value that is used twice, or nested deep, gets a line of its own. */
final class ExpressionText {
    private static final int LONGEST_INLINE = 100;

    private final Dialect dialect;
    private final Names names;
    private final Consumer<String> lines;
    private final Set<Op> helpers;
    private final Map<Expr, String> texts = new HashMap<>();

    ExpressionText(List<Expr> roots, Dialect dialect, Names names, Set<Op> helpers, Consumer<String> lines) {
        this.dialect = dialect;
        this.names = names;
        this.helpers = helpers;
        this.lines = lines;
        Map<Expr, Integer> useCounts = Addressing.useCounts(roots);
        // On a line of its own, a rare arm would always be worked out.
        Set<Expr> rareArms = new HashSet<>(Walk.nodes(roots));
        Walk.usualNodes(roots).forEach(rareArms::remove);
        useCounts.forEach((node, uses) -> {
            String text = write(node);
            boolean isLeaf = node.isKnown() || node.head() instanceof Variable;
            texts.put(
                    node,
                    isLeaf || (uses == 1 && (text.length() <= LONGEST_INLINE || rareArms.contains(node)))
                            ? text
                            : named(typeOf(node), text));
        });
    }

    static String typeOf(Expr node) {
        return switch (node.type()) {
            case BOOL -> "bool";
            case INT -> integer(!node.isNarrow());
            case F32 -> "float";
            case F64 -> "double";
        };
    }

    static String typeOf(Element element) {
        return switch (element) {
            case BOOL -> "u8";
            case F16 -> "u16";
            case U64 -> "i64";
            case I32 -> "int";
            case F32 -> "float";
            case F64 -> "double";
            case I8, U8, I16, U16, U32, I64 -> element.name().toLowerCase(Locale.ROOT);
        };
    }

    static String nameOf(Expr leaf, Names names) {
        return names.of(
                leaf,
                switch (leaf.head()) {
                    case Variable variable -> variable.name();
                    case Head.Argument argument -> argument.name();
                    default -> "known";
                });
    }

    /** Without outer brackets. */
    String of(Expr node) {
        String text = operand(node);
        return text.startsWith("(") && closes(text) ? text.substring(1, text.length() - 1) : text;
    }

    String named(String type, String text) {
        String name = names.fresh("v");
        lines.accept("const " + type + " " + name + " = " + text + ";");
        return name;
    }

    private static boolean closes(String text) {
        int depth = 0;
        for (int at = 0; at < text.length() - 1; at++) {
            depth += text.charAt(at) == '(' ? 1 : text.charAt(at) == ')' ? -1 : 0;
            if (depth == 0) {
                return false;
            }
        }
        return true;
    }

    private String operand(Expr node) {
        return Objects.requireNonNull(texts.get(node));
    }

    private String as(String type, Expr node) {
        return cast(operand(node), typeOf(node), type);
    }

    private static String cast(String text, String from, String to) {
        return from.equals(to) ? text : "(" + to + ") " + text;
    }

    private static String integer(boolean isWide) {
        return isWide ? "i64" : "int";
    }

    private String write(Expr node) {
        if (node.isConstant()) {
            return literal(node);
        }
        if (node.isKnown() || node.head() instanceof Variable) {
            return nameOf(node, names);
        }
        if (node.head() instanceof Head.Load) {
            LoadNode load = LoadNode.of(node);
            String element = names.of(load.buffer(), load.buffer().name()) + "[" + of(load.offset()) + "]";
            String value = cast(element, typeOf(load.buffer().element()), typeOf(node));
            return load.guard().isTrue() ? value : "(" + operand(load.guard()) + " ? " + value + " : 0)";
        }
        Op op = (Op) node.head();
        Expr first = node.operand(0);
        String type = typeOf(node);
        return switch (op) {
            case SELECT, SPECULATE ->
                "(" + operand(first) + " ? " + as(type, node.operand(1)) + " : " + as(type, node.operand(2)) + ")";
            case CONVERT ->
                node.type() == Type.F32 && first.type() == Type.F64
                        ? dialect.narrowed(operand(first))
                        : as(type, first);
            case NOT -> "!" + operand(first);
            case EXPECT -> as(type, first);
            case BITS -> dialect.reinterpret(of(first), typeOf(first), type);
            case FROM_BITS -> {
                String bits = integer(node.type() == Type.F64);
                yield dialect.reinterpret(as(bits, first), bits, type);
            }
            default -> first.type() == Type.INT ? ofIntegers(node, op) : ofOthers(node, op);
        };
    }

    private String ofOthers(Expr node, Op op) {
        if (op == Op.NEGATE) {
            return "(-" + operand(node.operand(0)) + ")";
        }
        if (node.operand(0).type() == Type.BOOL) {
            // A short circuit would be a branch, which costs more than comparing two reals that are at hand.
            String and = comparesReals(node.operand(1)) ? "&" : "&&";
            return infix(node, op == Op.AND ? and : op == Op.OR ? "||" : "!=", "bool");
        }
        if (op == Op.BESSEL_J || op == Op.POLYGAMMA) {
            helpers.add(op);
        }
        String symbol = op == Op.REMAINDER ? null : symbol(op);
        Expr first = node.operand(0);
        return symbol != null
                ? infix(node, symbol, typeOf(first))
                : cast(
                        dialect.call(
                                op,
                                first.type(),
                                node.operands().stream().map(this::of).toList()),
                        typeOf(first),
                        typeOf(node));
    }

    private boolean comparesReals(Expr test) {
        return (test.is(Op.LESS) || test.is(Op.LESS_OR_EQUAL))
                && test.operands().stream()
                        .allMatch(side -> side.type().isReal()
                                && (side.isKnown()
                                        || operand(side.is(Op.ABS) ? side.operand(0) : side)
                                                .matches("\\w+")));
    }

    private String ofIntegers(Expr node, Op op) {
        String working = integer(Addressing.worksWide(node));
        String symbol = symbol(op);
        if (op == Op.BIT_COUNT) {
            return dialect.bitCount(of(node.operand(0)));
        }
        if (op == Op.ADD32 || op == Op.SUBTRACT32 || op == Op.SHIFT_LEFT32) {
            return "(int) " + infix(node, symbol, "u32");
        }
        if (op == Op.MULTIPLY
                && node.range().isAny()
                && node.operands().stream().allMatch(factor -> factor.range().isWithin(Interval.of(Element.U32)))) {
            return dialect.wordProduct(as("u64", node.operand(0)), as("u64", node.operand(1)));
        }
        if (op == Op.SHIFT_LEFT || (node.range().isAny() && (op == Op.ADD || op == Op.SUBTRACT || op == Op.MULTIPLY))) {
            // Signed overflow is undefined in C.
            return "(" + typeOf(node) + ") " + infix(node, symbol, working.equals("int") ? "u32" : "u64");
        }
        if (symbol != null) {
            String text = infix(node, symbol, working);
            return node.type() == Type.BOOL ? text : cast(text, working, typeOf(node));
        }
        boolean isHelper = op != Op.MIN && op != Op.MAX;
        if (isHelper) {
            helpers.add(op);
        }
        String taken = isHelper ? "i64" : working;
        String arguments = node.operands().stream().map(part -> as(taken, part)).collect(Collectors.joining(", "));
        return cast(
                (isHelper ? "integer_" : "") + op.name().toLowerCase(Locale.ROOT) + "(" + arguments + ")",
                taken,
                typeOf(node));
    }

    private String infix(Expr node, @Nullable String symbol, String type) {
        return "(" + as(type, node.operand(0)) + " " + symbol + " " + as(type, node.operand(1)) + ")";
    }

    private static @Nullable String symbol(Op op) {
        return switch (op) {
            case ADD, ADD32 -> "+";
            case SUBTRACT, SUBTRACT32 -> "-";
            case MULTIPLY -> "*";
            case DIVIDE, QUOTIENT -> "/";
            case REMAINDER -> "%";
            case AND -> "&";
            case OR -> "|";
            case XOR -> "^";
            case SHIFT_LEFT, SHIFT_LEFT32 -> "<<";
            case SHIFT_RIGHT -> ">>";
            case LESS -> "<";
            case LESS_OR_EQUAL -> "<=";
            case EQUAL -> "==";
            default -> null;
        };
    }

    private String literal(Expr node) {
        Value value = node.value();
        if (value.type().isReal() && !Double.isFinite(value.asDouble())) {
            return dialect.reinterpret(literal(node.bits()), integer(value.type() == Type.F64), typeOf(node));
        }
        if (value.type() == Type.INT && (!node.isNarrow() || value.bits() == Integer.MIN_VALUE)) {
            return "(" + typeOf(node) + ") 0x" + Long.toHexString(node.isNarrow() ? 1L << 31 : value.bits()) + "u";
        }
        String text = value + (value.type() == Type.F32 ? "f" : "");
        return text.startsWith("-") ? "(" + text + ")" : text;
    }
}
