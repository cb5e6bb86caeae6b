package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Expr;

/** Sorts a few rows with no branch. A row is a key, and perhaps a position that decides ties. */
public final class SortingNetwork {
    private SortingNetwork() {}

    /** By Batcher's odd-even merges. What no wanted row needs is never written. */
    public static List<List<Expr>> sorted(List<List<Expr>> rows) {
        int half = rows.size() / 2;
        return half == 0 ? rows : merged(sorted(rows.subList(0, half)), sorted(rows.subList(half, rows.size())));
    }

    /** A rank past the end gives the last. */
    public static Expr at(Expr rank, List<Expr> sorted) {
        Expr value = sorted.getLast();
        for (int at = sorted.size() - 2; at >= 0; at--) {
            value = rank.less(at + 1L).select(sorted.get(at), value);
        }
        return value;
    }

    /** Of two sorted lists, of any lengths. */
    static List<List<Expr>> merged(List<List<Expr>> a, List<List<Expr>> b) {
        if (a.isEmpty() || b.isEmpty()) {
            return a.isEmpty() ? b : a;
        }
        if (a.size() + b.size() == 2) {
            return ordered(a.getFirst(), b.getFirst());
        }
        List<List<Expr>> even = merged(alternate(a, 0), alternate(b, 0));
        List<List<Expr>> odd = merged(alternate(a, 1), alternate(b, 1));
        int pairs = Math.min(odd.size(), even.size() - 1);
        List<List<Expr>> all = new ArrayList<>(even.subList(0, 1));
        for (int at = 0; at < pairs; at++) {
            all.addAll(ordered(odd.get(at), even.get(at + 1)));
        }
        all.addAll(odd.subList(pairs, odd.size()));
        all.addAll(even.subList(pairs + 1, even.size()));
        return all;
    }

    private static List<List<Expr>> alternate(List<List<Expr>> rows, int first) {
        return IntStream.iterate(first, at -> at < rows.size(), at -> at + 2)
                .mapToObj(rows::get)
                .toList();
    }

    private static List<List<Expr>> ordered(List<Expr> a, List<Expr> b) {
        Expr least = a.getFirst().min(b.getFirst());
        Expr greatest = a.getFirst().max(b.getFirst());
        if (a.size() == 1) {
            return List.of(List.of(least), List.of(greatest));
        }
        Expr swaps = precedes(b, a);
        return List.of(
                List.of(least, swaps.select(b.getLast(), a.getLast())),
                List.of(greatest, swaps.select(a.getLast(), b.getLast())));
    }

    static Expr precedes(List<Expr> a, List<Expr> b) {
        Expr isLess = a.getFirst().less(b.getFirst());
        return a.size() == 1
                ? isLess
                : isLess.or(a.getFirst().equalTo(b.getFirst()).and(a.getLast().less(b.getLast())));
    }
}
