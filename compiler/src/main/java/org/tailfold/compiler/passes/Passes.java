package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.lower.Lowering;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Stage;

/** A program's way through the passes. It keeps each form, and with assertions on, verifies each. */
public final class Passes {
    /** The passes that follow {@link Lowering}, in order. An enum, since a lambda each would slow the first plan. */
    private enum Pass {
        /** Of a search's test, before its sweep is chosen. */
        HOIST_SHARED_FOLDS,
        EXPAND_RANKS,
        UNROLL_SHORT_FOLDS,
        FUSE_RECURRENCES,
        SLIDE_PLACES,
        SQUARE_TRIANGLES,
        PEEL_EDGES,
        SEPARATE_FOLDS,
        DROP_DEAD_ASSIGNMENTS,
        FUSE_INTO_STAGES,
        CUT_INTO_BANDS;

        Program apply(Program program, Limits limits) {
            return switch (this) {
                case HOIST_SHARED_FOLDS -> HoistSharedFolds.in(program, limits);
                case EXPAND_RANKS -> ExpandRanks.in(program, limits);
                case UNROLL_SHORT_FOLDS -> UnrollShortFolds.in(program);
                case FUSE_RECURRENCES ->
                    program.withAssignments(FuseRecurrences.in(program.assignments(), program.results(), limits));
                case SLIDE_PLACES -> SlidePlaces.in(program);
                case SQUARE_TRIANGLES -> SquareTriangles.in(program);
                case PEEL_EDGES -> PeelEdges.in(program, limits);
                case SEPARATE_FOLDS -> SeparateFolds.in(program, limits);
                case DROP_DEAD_ASSIGNMENTS -> DropDeadAssignments.in(program);
                case FUSE_INTO_STAGES -> FuseIntoStages.in(program);
                case CUT_INTO_BANDS -> CutIntoBands.in(program, limits);
            };
        }
    }

    /**
     * What a pass may store.
     *
     * @param storageBytes the most in one array
     * @param mayBand whether a larger array may be worked out in bands
     * @param cause what sets the limit, for the message that there would be too many bands
     * @param bandBytes the most in the bands that one block reads
     * @param storesAcross whether the windows of neighbouring rows are worked out together, and so stored together
     */
    record Limits(long storageBytes, boolean mayBand, String cause, long bandBytes, boolean storesAcross) {
        /** Bands may need bands in their turn, so each gets a part of the storage. */
        Limits(long storageBytes, boolean mayBand, String cause) {
            this(storageBytes, mayBand, cause, storageBytes / 4, false);
        }
    }

    private record Form(String pass, Program program) {}

    private final Limits limits;
    private final List<Form> forms = new ArrayList<>();

    private Passes(Limits limits, Program lowered) {
        this.limits = limits;
        add("lower", lowered, true);
    }

    public static Passes of(Lowered formula, long storageBytes, String cause) {
        return of(formula, storageBytes, cause, 0, false);
    }

    /** A band takes the bytes that the device would like, within bounds that the storage sets. */
    public static Passes of(Lowered formula, long storageBytes, String cause, long bandBytes, boolean storesAcross) {
        return new Passes(
                        new Limits(
                                storageBytes,
                                true,
                                cause,
                                Math.clamp(bandBytes, storageBytes / 4, storageBytes),
                                storesAcross),
                        Program.of(formula))
                .run(Pass.EXPAND_RANKS, Pass.CUT_INTO_BANDS);
    }

    /** For a run that cuts the stages into tasks first. Each task then goes {@link #inBands}. */
    public static List<Stage> beforeBands(Lowered formula, long storageBytes) {
        return new Passes(new Limits(storageBytes, true, ""), Program.of(formula))
                .run(Pass.EXPAND_RANKS, Pass.FUSE_INTO_STAGES)
                .stages();
    }

    public static List<Stage> inBands(List<Stage> stages, List<Buffer> inputs, long storageBytes, String cause) {
        Program program = new Program(inputs, List.of(), List.of(), stages, null);
        return new Passes(new Limits(storageBytes, true, cause), program)
                .run(Pass.CUT_INTO_BANDS, Pass.CUT_INTO_BANDS)
                .stages();
    }

    /** For a strategy's own arrays: every target is written whole. */
    public static List<Stage> whole(List<Assignment> assignments, long storageBytes) {
        return new Passes(new Limits(storageBytes, false, ""), Program.of(assignments, null))
                .run(Pass.EXPAND_RANKS, Pass.CUT_INTO_BANDS)
                .stages();
    }

    /** A search, as far as the choice of its sweep. It goes on {@link #withTables}. */
    public static Passes of(LoweredSearch search, long storageBytes) {
        return new Passes(
                        new Limits(storageBytes, false, ""),
                        Program.of(search.around().assignments(), search))
                .run(Pass.HOIST_SHARED_FOLDS, Pass.HOIST_SHARED_FOLDS);
    }

    public Passes withTables(List<Assignment> tables) {
        List<Assignment> all = new ArrayList<>(program().assignments());
        all.addAll(tables);
        add("add the join's tables", Program.of(all, search()), true);
        return run(Pass.EXPAND_RANKS, Pass.CUT_INTO_BANDS);
    }

    private Passes run(Pass first, Pass last) {
        for (Pass pass : EnumSet.range(first, last)) {
            String name = pass.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            add(name, pass.apply(program(), limits), pass != Pass.CUT_INTO_BANDS);
        }
        return this;
    }

    private void add(String pass, Program program, boolean isBeforeBands) {
        assert Verifier.accepts(program, pass, limits.mayBand && isBeforeBands);
        forms.add(new Form(pass, program));
    }

    private Program program() {
        return forms.getLast().program;
    }

    public List<Stage> stages() {
        return program().stages();
    }

    public LoweredSearch search() {
        return Objects.requireNonNull(program().search());
    }

    /** The program after each pass, for people. */
    public String print() {
        StringBuilder text = new StringBuilder();
        String before = null;
        for (Form form : forms) {
            String after = Printer.of(form.program);
            text.append("Pass: ").append(form.pass);
            text.append(after.equals(before) ? " (no change)\n" : "\n" + after).append('\n');
            before = after;
        }
        return text.toString().stripTrailing() + "\n";
    }
}
