package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.formula.Typing;

/**
 * A phase is an f32 argument of {@code sin}, {@code cos} or {@code tan}, or the left side of {@code %}, that uses an
 * index's value. It grows until f32 cannot hold its fraction of a turn, so it is worked out in f64.
 */
final class Phases {
    private static final Set<Builtin> PERIODIC = Set.of(Builtin.SIN, Builtin.COS, Builtin.TAN, Builtin.MODULO);

    private final Definitions definitions;

    private final Map<Term.Shared, Term> sharedTwins = new HashMap<>();
    private final IdentityHashMap<Term, Boolean> usingIndices = new IdentityHashMap<>();

    Phases(Definitions definitions) {
        this.definitions = definitions;
    }

    /** The same operation and type, with its operands in f64 if it takes a phase. */
    Typed keptWide(Typed operation) {
        if (!(operation.term() instanceof Term.Apply apply)
                || apply.type() != Type.F32
                || !PERIODIC.contains(apply.builtin())
                || !usesIndexValue(apply.operands().getFirst())) {
            return operation;
        }
        return new Typed(
                apply.builtin() == Builtin.MODULO
                        ? new Term.Convert(wide(apply), Type.F32, apply.span())
                        : new Term.Apply(apply.builtin(), wide(apply.operands()), Type.F32, apply.span()),
                operation.sort());
    }

    /** An index that only picks an element, a branch or a random number does not count. */
    private boolean usesIndexValue(Term term) {
        Boolean known = usingIndices.get(term);
        if (known == null) {
            known = term instanceof Term.IndexValue;
            for (Term source : sources(term)) {
                known |= usesIndexValue(source);
            }
            usingIndices.put(term, known);
        }
        return known;
    }

    /** The terms that a value is worked out from. */
    private static List<Term> sources(Term term) {
        return switch (term) {
            case Term.Read read -> read.array() instanceof Definition other ? List.of(other.body()) : List.of();
            case Term.Apply apply when apply.builtin().isRandom() || apply.type() == Type.BOOL -> List.of();
            case Term.Has _, Term.Recurrent _ -> List.of();
            case Term.Where where -> List.of(where.ifTrue(), where.ifFalse());
            case Term.Reduce reduce -> reduce.terms();
            case Term.Derivative _ -> List.of();
            default -> Terms.parts(term);
        };
    }

    private List<Term> wide(List<Term> terms) {
        List<Term> wide = new ArrayList<>();
        for (Term term : terms) {
            wide.add(wide(term));
        }
        return wide;
    }

    /** A real term with no rounding to f32. Tests and subscripts inside it stay as they are. */
    private Term wide(Term term) {
        if (term.type() != Type.F32) {
            return term.type() == Type.F64 ? term : new Term.Convert(term, Type.F64, term.span());
        }
        return switch (term) {
            case Term.Convert convert -> wide(convert.operand());
            case Term.Shared shared -> wideShared(shared);
            case Term.Apply apply
            when apply.builtin().typing() == Typing.OF_ORDER ->
                new Term.Apply(
                        apply.builtin(),
                        List.of(
                                apply.operands().getFirst(),
                                wide(apply.operands().getLast())),
                        Type.F64,
                        term.span());
            case Term.Apply apply
            when !apply.builtin().isRandom() ->
                new Term.Apply(apply.builtin(), wide(apply.operands()), Type.F64, term.span());
            case Term.Where where ->
                new Term.Where(where.test(), wide(where.ifTrue()), wide(where.ifFalse()), term.span());
            case Term.OrElse orElse -> new Term.OrElse(ofTwin(orElse.read()), wide(orElse.fallback()), term.span());
            case Term.Reduce reduce ->
                new Term.Reduce(
                        reduce.reduction(),
                        reduce.indices(),
                        reduce.filter(),
                        Stream.concat(wide(reduce.terms()).stream(), reduce.wanted().stream())
                                .toList(),
                        Type.F64,
                        term.span());
            case Term.Read read when hasTwin(read) -> ofTwin(read);
            default -> new Term.Convert(term, Type.F64, term.span());
        };
    }

    private Term wideShared(Term.Shared narrow) {
        Term twin = sharedTwins.get(narrow);
        if (twin == null) {
            twin = narrow.map(this::wide);
            sharedTwins.put(narrow, twin);
        }
        return twin;
    }

    /** A recurrence is rounded at each step, so its values are what they are. */
    private static boolean hasTwin(Term.Read read) {
        return read.array() instanceof Definition definition && !(definition.body() instanceof Term.Recurrent);
    }

    /** An f32 definition is read through a {@code let} that has its body in f64. */
    private Term.Read ofTwin(Term.Read read) {
        if (read.type() != Type.F32 || !hasTwin(read) || !(read.array() instanceof Definition narrow)) {
            return read;
        }
        Definition twin = definitions.twinOf(narrow);
        if (twin == null) {
            twin = new Definition(narrow.name(), narrow.axes(), wide(narrow.body()), false, narrow.span());

            definitions.addTwin(narrow, twin);
        }
        return new Term.Read(twin, read.subscripts(), Type.F64, read.span());
    }
}
