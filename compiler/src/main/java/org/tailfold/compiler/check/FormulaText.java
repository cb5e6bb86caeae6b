package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** Writes definitions in the language. A long term that stands in several places becomes a function. */
final class FormulaText {
    private static final int LONGEST_REPEATED = 32;

    /** How tightly a text binds, from loose to tight. */
    private static final int OR = 0;

    private static final int AND = 1;
    private static final int NOT = 2;
    private static final int COMPARISON = 3;
    private static final int SUM = 4;
    private static final int PRODUCT = 5;
    private static final int SIGN = 6;
    private static final int POWER = 7;
    private static final int ATOM = 8;

    private final Derivation derivation;
    private final Set<String> taken;
    private final List<String> lines = new ArrayList<>();
    private final Map<Term.Shared, String> functions = new HashMap<>();
    private final Map<String, String> functionsByBody = new HashMap<>();

    private record Text(String text, int tightness) {
        String within(int wanted) {
            return tightness < wanted ? "(" + text + ")" : text;
        }
    }

    FormulaText(Derivation derivation) {
        this.derivation = derivation;
        this.taken = new HashSet<>(derivation.names());
        derivation.statements().forEach(definition -> taken.add(definition.name()));
    }

    String statements() {
        List<Definition> all = derivation.statements();
        for (int at = 0; at < all.size(); at++) {
            Definition definition = all.get(at);
            Map<Index, String> scope = new HashMap<>();
            String axes = declared(
                    definition.axes().stream().map(Definition.Axis::index).toList(), scope);
            String body = text(definition.body(), scope).text;
            if (derivation.realParts().contains(definition)) {
                body = "complex(" + body + ", " + text(all.get(++at).body(), scope).text + ")";
            }
            lines.add((definition.isOutput() ? "" : "let ") + definition.name()
                    + (axes.isEmpty() ? "" : "[" + axes + "]") + " = " + body);
        }
        return String.join("\n", lines);
    }

    private String declared(List<Index> indices, Map<Index, String> scope) {
        List<String> declarations = new ArrayList<>();
        for (Index index : indices) {
            String step = text(index.step(), scope).within(SUM);
            String range = text(index.first(), scope).within(SUM)
                    + (index.includesBound() ? ".." : "..<")
                    + text(index.bound(), scope).within(SUM)
                    + (step.equals("1") ? "" : " by " + step);
            declarations.add(bind(index, scope) + " in " + range);
        }
        return String.join(", ", declarations);
    }

    private String bind(Index index, Map<Index, String> scope) {
        String name = unused(index.name(), scope::containsValue);
        scope.put(index, name);
        return name;
    }

    private String unused(String name, Predicate<String> isUsed) {
        String unused = name;
        for (int number = 2; taken.contains(unused) || isUsed.test(unused); number++) {
            unused = name + number;
        }
        return unused;
    }

    private Text text(Term term, Map<Index, String> scope) {
        return switch (term) {
            case Term.Literal literal -> number(literal.value());
            case Term.Scalar scalar -> scalar(scalar);
            case Term.IndexValue value -> new Text(Objects.requireNonNull(scope.get(value.index())), ATOM);
            case Term.Read read -> part(read, read(read, scope));
            case Term.Has has -> new Text("has(" + read(has.read(), scope) + ")", ATOM);
            case Term.OrElse orElse -> {
                String read = read(orElse.read(), scope);
                Text value = part(orElse.read(), read);
                yield value.text.equals(read)
                        ? new Text(
                                "(" + read + " ?? "
                                        + text(orElse.fallback(), scope).within(ATOM) + ")",
                                ATOM)
                        : new Text(
                                "where(has(" + read + "), " + value.text + ", " + text(orElse.fallback(), scope).text
                                        + ")",
                                ATOM);
            }
            case Term.Convert convert -> converted(convert, scope);
            case Term.Apply apply -> applied(apply, scope);
            case Term.Where where -> chosen(where, scope);
            case Term.Reduce reduce -> reduced(reduce, scope);
            case Term.Recurrent own -> text(own.recurrence().steps().get(own.component()), scope);
            case Term.Shared shared -> shared(shared, scope);
            case Term.Derivative derivative -> text(derivative.value(), scope);
        };
    }

    private static Text number(Value value) {
        double real = value.asDouble();
        String text = !value.type().isReal()
                ? value.toString()
                : Double.isNaN(real)
                        ? "nan"
                        : Double.isInfinite(real)
                                ? (real < 0 ? "-inf" : "inf")
                                : (value.type() == Type.F32 ? Float.toString((float) real) : Double.toString(real))
                                        .replaceAll("\\.0$", "")
                                        .replace('E', 'e');
        return new Text(text, text.startsWith("-") ? SIGN : ATOM);
    }

    /** One that the checker worked out stands as its value. */
    private Text scalar(Term.Scalar scalar) {
        String name = scalar.name();
        if (name.endsWith(Bindings.IMAGINARY)) {
            return new Text("imag(" + name.substring(0, name.length() - Bindings.IMAGINARY.length()) + ")", ATOM);
        }
        if (derivation.names().contains(name + Bindings.IMAGINARY)) {
            return new Text("real(" + name + ")", ATOM);
        }
        return derivation.names().contains(name) || name.matches("len\\([^()]*\\)")
                ? new Text(name, ATOM)
                : number(scalar.value());
    }

    private boolean isComplexInput(Array array) {
        return array instanceof Input && derivation.realParts().contains(array);
    }

    private String read(Term.Read read, Map<Index, String> scope) {
        List<Term> subscripts =
                read.subscripts().subList(0, read.subscripts().size() - (isComplexInput(read.array()) ? 1 : 0));
        return read.array().name() + (subscripts.isEmpty() ? "" : "[" + list(subscripts, scope) + "]");
    }

    private Text part(Term.Read read, String whole) {
        boolean isImaginary = isComplexInput(read.array())
                ? read.subscripts().getLast() instanceof Term.Literal literal
                        && literal.value().isTrue()
                : read.array() instanceof Definition definition
                        && derivation.imaginaryParts().contains(definition);
        return new Text(
                isImaginary
                        ? "imag(" + whole + ")"
                        : derivation.realParts().contains(read.array()) ? "real(" + whole + ")" : whole,
                ATOM);
    }

    private String list(List<Term> terms, Map<Index, String> scope) {
        return terms.stream().map(term -> text(term, scope).text).collect(Collectors.joining(", "));
    }

    /** Only where promotion would not do the same. */
    private Text converted(Term.Convert convert, Map<Index, String> scope) {
        Type from = convert.operand().type();
        Text operand = text(convert.operand(), scope);
        if (from == convert.type()
                || from == Type.BOOL
                || (convert.type().isReal()
                        && (from == Type.INT
                                || Terms.within(convert).stream()
                                        .noneMatch(part -> part instanceof Term.Read
                                                || (part instanceof Term.Apply apply
                                                        && apply.builtin().isRandom()))))) {
            return operand;
        }
        return switch (convert.type()) {
            case BOOL -> new Text(operand.within(SUM) + " != 0", COMPARISON);
            case INT -> new Text("int(" + operand.text + ")", ATOM);
            case F32 -> new Text("f32(" + operand.text + ")", ATOM);
            case F64 -> new Text("f64(" + operand.text + ")", ATOM);
        };
    }

    private Text applied(Term.Apply apply, Map<Index, String> scope) {
        Builtin builtin = apply.builtin();
        if (builtin.isFunction()) {
            return new Text(builtin.spelling() + "(" + list(apply.operands(), scope) + ")", ATOM);
        }
        Text left = text(apply.operands().getFirst(), scope);
        if (apply.operands().size() == 1) {
            return builtin == Builtin.NOT
                    ? new Text("not " + left.within(ATOM), NOT)
                    : new Text(
                            "-"
                                    + left.within(
                                            apply.type().isReal()
                                                            && left.tightness == PRODUCT
                                                            && !left.text.matches(".*(//|%).*")
                                                    ? PRODUCT
                                                    : POWER),
                            PRODUCT);
        }
        Text right = text(apply.operands().getLast(), scope);
        return switch (builtin) {
            case POWER -> new Text(left.within(ATOM) + "^" + right.within(SIGN), POWER);
            case ADD, SUBTRACT -> infix(left, builtin, right, SUM);
            case MULTIPLY, DIVIDE, FLOOR_DIVIDE, MODULO -> infix(left, builtin, right, PRODUCT);
            default -> infix(new Text(left.within(SUM), ATOM), builtin, right, COMPARISON);
        };
    }

    private static Text infix(Text left, Builtin operator, Text right, int tightness) {
        return new Text(
                left.within(tightness) + " " + operator.spelling() + " " + right.within(tightness + 1), tightness);
    }

    private Text chosen(Term.Where where, Map<Index, String> scope) {
        Text test = text(where.test(), scope);
        Text ifTrue = text(where.ifTrue(), scope);
        Text ifFalse = text(where.ifFalse(), scope);
        if (ifFalse.text.equals("false")) {
            return infix(test, Builtin.AND, ifTrue, AND);
        }
        return ifTrue.text.equals("true")
                ? infix(test, Builtin.OR, ifFalse, OR)
                : new Text("where(" + test.text + ", " + ifTrue.text + ", " + ifFalse.text + ")", ATOM);
    }

    private Text reduced(Term.Reduce reduce, Map<Index, String> outer) {
        Map<Index, String> scope = new HashMap<>(outer);
        String indices = declared(reduce.indices(), scope);
        String filter = text(reduce.filter(), scope).text;
        String head =
                reduce.reduction().spelling() + "(" + indices + (filter.equals("true") ? "" : " if " + filter) + ": ";
        String bodies = list(reduce.bodies(), scope);
        return new Text(
                reduce.reduction().isWritten()
                        ? head + bodies + ")"
                        : (reduce.reduction() == Reduction.PROD_REAL ? "real(" : "imag(") + head + "complex(" + bodies
                                + ")))",
                ATOM);
    }

    /** The same for two terms that differ only in their indices. */
    private String shape(Term.Shared shared) {
        Map<Index, String> numbered = new HashMap<>();
        shared.indices().forEach(index -> numbered.put(index, "#" + numbered.size()));
        return text(shared.term(), numbered).text;
    }

    /** A function cannot read the statement that calls it. */
    private Text shared(Term.Shared shared, Map<Index, String> scope) {
        String function = functions.get(shared);
        if (function == null) {
            Map<Index, String> own = new HashMap<>();
            List<String> parameters =
                    shared.indices().stream().map(index -> bind(index, own)).toList();
            String body = text(shared.term(), own).text;
            boolean staysInPlace = body.length() <= LONGEST_REPEATED
                    || Terms.within(shared).stream()
                            .anyMatch(part -> part instanceof Term.Read read && read.array() instanceof Earlier);
            String definition = (parameters.isEmpty() ? "" : "(" + String.join(", ", parameters) + ")") + " = " + body;
            function = staysInPlace
                    ? ""
                    : functionsByBody.computeIfAbsent(shape(shared), _ -> {
                        String name =
                                unused(shared.name().map(let -> let + "_at").orElse("part"), _ -> false);
                        taken.add(name);
                        lines.add("let " + name + definition);
                        return name;
                    });
            functions.put(shared, function);
        }
        if (function.isEmpty()) {
            return text(shared.term(), scope);
        }
        String arguments = shared.indices().stream().map(scope::get).collect(Collectors.joining(", "));
        return new Text(function + (arguments.isEmpty() ? "" : "(" + arguments + ")"), ATOM);
    }
}
