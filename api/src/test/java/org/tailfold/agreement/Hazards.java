package org.tailfold.agreement;

import java.util.List;
import org.tailfold.ElementType;

/** Formulas with one bad element. Unguarded, it must fail the run; guarded, or just in bounds, it must not. */
final class Hazards {
    private static final long HALF = 1L << 62;

    /**
     * The term reads the bad element as {@code v[i]}, and may read an array {@code table} of 8 elements.
     *
     * @param edge the nearest value to the bad one that is still good
     */
    private record Hazard(String term, ElementType type, Number bad, Number edge) {}

    private static final List<Hazard> HAZARDS = List.of(
            new Hazard("table[v[i]]", ElementType.I32, 8, 7),
            new Hazard("table[v[i]]", ElementType.I8, -1, 0),
            new Hazard("table[v[i]]", ElementType.I64, (1L << 32) + 1, 7),
            new Hazard("sum(j in 0..<v[i]: table[j])", ElementType.U8, 9, 8),
            new Hazard("sum(j in 0..5 by v[i]: j)", ElementType.I32, 0, Integer.MAX_VALUE),
            new Hazard("argmax(j in 0..<v[i]: table[j])", ElementType.I16, 0, 1),
            new Hazard("min(j if j < v[i]: table[j])", ElementType.I16, 0, 1),
            new Hazard("(v[i] + 2^62) // 2^53", ElementType.I64, HALF, HALF - 1),
            new Hazard("(-2^62 - v[i]) // 2^53", ElementType.I64, HALF + 1, HALF),
            new Hazard("v[i] * v[i] // 2^53", ElementType.U32, 3037000500L, 3037000499L),
            new Hazard("v[i]^5 // 2^53", ElementType.I16, 6209, 6208),
            new Hazard("2^v[i] // 2^53", ElementType.I8, 63, 62),
            new Hazard("2^v[i]", ElementType.I8, -1, 0),
            new Hazard("-v[i] // 2^53", ElementType.I64, Long.MIN_VALUE, -Long.MAX_VALUE),
            new Hazard("abs(v[i]) % 1000", ElementType.I64, Long.MIN_VALUE, -Long.MAX_VALUE),
            new Hazard("v[i] // -1 % 1000", ElementType.I64, Long.MIN_VALUE, -Long.MAX_VALUE),
            new Hazard("gcd(v[i], 0) % 1000", ElementType.I64, Long.MIN_VALUE, -Long.MAX_VALUE),
            new Hazard("100 // v[i]", ElementType.I32, 0, -1),
            new Hazard("100 % v[i]", ElementType.U16, 0, 65535),
            new Hazard("v[i] // 2^53", ElementType.U64, Long.MIN_VALUE, Long.MAX_VALUE),
            new Hazard("int(v[i]) % 1000", ElementType.F64, 0x1p63, -0x1p63),
            new Hazard("int(v[i])", ElementType.F32, Float.NaN, -0.5f),
            new Hazard("sum(j in 0..1: v[i]) % 1000", ElementType.I64, HALF, -HALF),
            new Hazard("sum(j in 0..4: where(j < 3, v[i], -2^61)) % 1000", ElementType.I64, HALF, HALF - 1),
            new Hazard("prod(j in 1..v[i]: j) % 1000", ElementType.U8, 21, 20));

    private Hazards() {}

    static Example example(Draft draft) {
        Hazard hazard = draft.pick(HAZARDS);
        int length = draft.length(1, 4099);
        long place = draft.pick(0, length - 1, draft.between(0, length - 1));
        int variant = draft.between(0, 3);
        boolean isAtTheEdge = variant == 0;
        boolean isGuarded = variant == 1;
        Number planted = isAtTheEdge ? hazard.edge() : hazard.bad();
        String values = draft.array(
                "v", hazard.type(), at -> at == place ? planted : Integer.valueOf(draft.between(1, 7)), length);
        String table = draft.array("table", ElementType.I32, _ -> draft.between(-9, 9), 8);
        String term = hazard.term().replace("v[", values + "[").replace("table[", table + "[");
        if (draft.oneIn(3)) {
            draft.statement("let t[i] = " + term);
            term = "t[i]";
        }
        String safe = draft.oneIn(2)
                ? "i != " + place
                : draft.array("b", ElementType.BOOL, at -> at == place ? 0 : 1, length) + "[i]";
        String rest = isGuarded
                ? draft.pick(
                        "[i] = where(" + safe + ", " + term + ", -1)",
                        " = sum(i if " + safe + ": " + term + ")",
                        " = count(i: " + safe + " and " + term + " > 2)",
                        " = count(i: not " + safe + " or " + term + " > 2)")
                : draft.pick(
                        "[i] = " + term,
                        " = sum(i: " + term + ")",
                        " = max(i: " + term + ")",
                        "[k in 0..2] = sum(i: k + " + term + ")");
        if (isGuarded || isAtTheEdge) {
            draft.output("r", rest, Example.Tolerance.NONE);
        } else {
            draft.statement("r" + rest);
        }
        return draft.example();
    }
}
