package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The indices of a {@link GradientExample}'s reducers, and subscripts that stay inside their arrays. */
final class GradientLoops {
    private final Draft draft;
    private final GradientInputs inputs;

    /** An integer, with bounds on its values. */
    record Place(String text, int low, int high) {
        Place plus(int shift) {
            return shift == 0
                    ? this
                    : new Place(
                            "(" + text + (shift < 0 ? " - " : " + ") + Math.abs(shift) + ")",
                            low + shift,
                            high + shift);
        }

        Place plus(Place other) {
            return new Place("(" + text + " + " + other.text + ")", low + other.low, high + other.high);
        }

        Place times(int factor) {
            return factor == 1
                    ? this
                    : new Place(
                            "(" + factor + " * " + text + ")",
                            Math.min(factor * low, factor * high),
                            Math.max(factor * low, factor * high));
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /**
     * Where a term stands.
     *
     * @param places the indices around it, or what stands for them, the innermost last
     * @param budget how many more terms its reducers may have
     */
    record Site(List<Place> places, int budget) {
        Site within(int terms, Place... more) {
            return new Site(Stream.concat(places.stream(), Stream.of(more)).toList(), budget / Math.max(1, terms));
        }
    }

    /**
     * @param filter empty if there is none
     * @param fewest at least so many terms pass it
     * @param only its index, if it has just one
     */
    record Loop(String indices, String filter, Site inside, int fewest, Optional<Place> only) {
        Loop passing(String test) {
            return new Loop(indices, filter.isEmpty() ? test : filter + " and " + test, inside, 0, only);
        }

        String of(String reducer, String... bodies) {
            return reducer + "(" + indices + (filter.isEmpty() ? "" : " if " + filter) + ": "
                    + String.join(", ", bodies) + ")";
        }
    }

    GradientLoops(Draft draft, GradientInputs inputs) {
        this.draft = draft;
        this.inputs = inputs;
    }

    GradientInputs.Axis axis(int most) {
        int n = inputs.length;
        int count = Math.clamp(
                draft.pick(2, 4, GradientInputs.GROUPS, GradientInputs.SEGMENTS, 9, n / 3, n - 20, n - 20, n - 4, n, n),
                2,
                Math.max(2, Math.min(most, n)));
        return new GradientInputs.Axis(
                draft.oneIn(5) ? draft.between(-4, 4) : 0, draft.oneIn(7) ? draft.between(2, 3) : 1, count);
    }

    Place index(GradientInputs.Axis axis) {
        return new Place(draft.name("i"), axis.start(), axis.last());
    }

    Loop loop(Site site) {
        if (site.places().isEmpty() || draft.oneIn(4) || site.budget() < Math.min(inputs.length, 20)) {
            return draft.oneIn(3) && site.budget() > 20 ? pairs(site) : plain(site, axis(site.budget()));
        }
        Place outer = draft.oneIn(4) ? draft.pick(site.places()) : site.places().getLast();
        return switch (draft.between(0, 7)) {
            case 0, 1, 2 -> window(site, outer);
            case 3, 4 -> running(site, outer);
            case 5, 6 -> group(site, outer);
            default -> ragged(site, outer);
        };
    }

    private Loop plain(Site site, GradientInputs.Axis axis) {
        Place k = index(axis);
        return single(
                site,
                k,
                axis.equals(inputs.x.axes().getFirst()) ? "0..<len(" + inputs.x.name() + ")" : axis.range(),
                axis.count(),
                axis.count());
    }

    private static Loop single(Site site, Place k, String range, int most, int fewest) {
        return new Loop(k + " in " + range, "", site.within(most, k), fewest, Optional.of(k));
    }

    /** A box, a triangle or a band. */
    private Loop pairs(Site site) {
        GradientInputs.Axis rows = axis(site.budget() / 4);
        Loop outer = plain(site, rows);
        Place i = outer.only().orElseThrow();
        Loop inner = switch (outer.inside().budget() < inputs.length ? 0 : draft.between(0, 3)) {
            case 0, 1 -> plain(outer.inside(), axis(outer.inside().budget()));
            case 2 -> running(outer.inside(), i);
            default -> window(outer.inside(), i);
        };
        return new Loop(
                outer.indices() + ", " + inner.indices(),
                inner.filter(),
                inner.inside(),
                inner.fewest() * rows.count(),
                Optional.empty());
    }

    private Loop window(Site site, Place t) {
        int width = Math.min(draft.pick(2, 3, 9, 16, 17, 18, 20, 20, 33), inputs.length - 1);
        Place start = t.times(draft.pick(1, 1, 1, 1, 2, 3, 7)).plus(draft.pick(0, 0, -t.low(), -width / 2));
        String length = draft.oneIn(3) ? draft.scalar("W", (long) width) : Integer.toString(width);
        String step = draft.oneIn(8) ? " by 2" : "";
        int fewest = step.isEmpty() ? width : width / 2;
        Place k = new Place(draft.name("k"), start.low(), start.high() + width - 1);
        Place inside = new Place(k.text(), 0, inputs.length - 1);
        return switch (draft.between(0, 5)) {
            case 0 ->
                single(site, inside, "0..<" + inputs.length, inputs.length, 0)
                        .passing("abs(" + k + " - " + start + ") <= " + width / 2);
            case 1, 2 -> {
                Place tap = new Place(k.text(), 0, width - 1);
                yield new Loop(
                        tap + " in 0..<" + length + step,
                        "",
                        site.within(width, tap, start.plus(tap)),
                        fewest,
                        Optional.of(tap));
            }
            default -> {
                String range = start + "..<" + start + " + " + length + step;
                yield k.high() - k.low() < inputs.length
                        ? single(site, k, range, width, fewest)
                        : single(site, inside, range, width, 0).passing("has(" + inputs.x.name() + "[" + k + "])");
            }
        };
    }

    private Loop running(Site site, Place t) {
        int last = inputs.length - 1;
        Place end = fitted(t, inputs.length);
        Place k = new Place(draft.name("k"), 0, last);
        return switch (draft.between(0, 4)) {
            case 0, 1 -> single(site, k, "0.." + end + (draft.oneIn(6) ? " by 2" : ""), last, 1);
            case 2 -> single(site, k, "0..<" + end, last, 0);
            case 3 -> single(site, k, end + ".." + last, last, 1);
            default -> single(site, k, "0.." + last, last, 0).passing(k + draft.pick(" <= ", " > ", " != ") + t);
        };
    }

    private Loop group(Site site, Place b) {
        Loop all = plain(site, inputs.x.axes().getFirst());
        Place k = all.only().orElseThrow();
        String key = draft.pick(
                inputs.keys + "[#]",
                inputs.keys + "[#]",
                inputs.realKeys + "[#]",
                "floor(2 * " + inputs.weights.name() + "[#])",
                inputs.places + "[#]",
                "# % 4",
                "# // 3");
        Loop loop = all.passing(key.replace("#", k.text()) + " == " + b);
        return site.places().size() > 1 && draft.oneIn(2)
                ? loop.passing(
                        inputs.counts.name() + "[" + k + "] == " + site.places().getFirst())
                : loop;
    }

    private Loop ragged(Site site, Place row) {
        Place k = new Place(draft.name("k"), 0, inputs.length - 1);
        Place segment = fitted(row, GradientInputs.SEGMENTS);
        String from = inputs.places + "[" + fitted(row, inputs.length) + "]";
        String range = draft.pick(
                inputs.offsets + "[" + segment + "]..<" + inputs.offsets + "[" + segment + " + 1]",
                inputs.offsets + "[" + segment + "]..<" + inputs.offsets + "[" + segment + " + 1]",
                from + "..min(" + from + " + 3, " + k.high() + ")",
                "0.." + from);
        return single(site, k, range, inputs.length, 0);
    }

    /** @param depth how many of the innermost indices it is likely to pass over */
    Place place(Site site, int depth) {
        List<Place> places = site.places();
        if (places.isEmpty() || draft.oneIn(25)) {
            return new Place("0", 0, 0);
        }
        Place place = draft.oneIn(4) ? draft.pick(places) : places.get(Math.max(0, places.size() - 1 - depth));
        return switch (draft.between(0, 23)) {
            case 0 -> place.plus(draft.pick(places));
            case 1 -> place.plus(draft.pick(places).times(-1));
            case 2 -> place.times(draft.pick(-1, 2, 3));
            case 3 -> new Place("(" + place + " // 2)", Math.floorDiv(place.low(), 2), Math.floorDiv(place.high(), 2));
            case 4, 5 -> new Place(inputs.places + "[" + fitted(place, inputs.length) + "]", 0, inputs.length - 1);
            case 6 -> new Place(inputs.keys + "[" + fitted(place, inputs.length) + "]", 0, GradientInputs.GROUPS - 1);
            default -> place;
        };
    }

    /** Shifted, or else folded, so that it lies from 0 to below a count. */
    Place fitted(Place place, int count) {
        int width = place.high() - place.low();
        if (width < count) {
            boolean stays = place.low() >= 0 && place.high() < count && width > 0 && !draft.oneIn(5);
            int shift = stays ? 0 : draft.between(-place.low(), count - 1 - place.high());
            return place.text().equals("0") ? new Place(Integer.toString(shift), shift, shift) : place.plus(shift);
        }
        return new Place(
                draft.pick(
                        "(" + place + " % " + count + ")",
                        "min(max(" + place + ", 0), " + (count - 1) + ")",
                        "(" + place.plus(-place.low()) + " // " + (width / count + 1) + ")"),
                0,
                count - 1);
    }

    String subscript(Place place, GradientInputs.Axis axis) {
        boolean isItsOwn =
                axis.step() == 1 && place.low() >= axis.start() && place.high() <= axis.last() && axis.start() != 0;
        return (isItsOwn
                        ? place
                        : fitted(place, axis.count()).times(axis.step()).plus(axis.start()))
                .text();
    }

    /** An element. One that is not to stay inside is a few steps off. */
    String read(GradientInputs.Table table, Site site, boolean staysInside) {
        List<String> subscripts = new ArrayList<>();
        boolean isTransposed = draft.oneIn(2);
        for (GradientInputs.Axis axis : table.axes()) {
            Place place =
                    place(site, isTransposed ? subscripts.size() : table.axes().size() - 1 - subscripts.size());
            subscripts.add(
                    staysInside
                            ? subscript(place, axis)
                            : place.plus(draft.between(-3, 3)).text());
        }
        return table.name() + (subscripts.isEmpty() ? "" : subscripts.toString());
    }
}
