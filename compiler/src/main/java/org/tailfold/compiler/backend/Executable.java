package org.tailfold.compiler.backend;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Value;

/** A planned formula. It may run many times, and on several threads at once. */
public interface Executable {
    /** Returns when the outputs are complete. After an exception, nothing touches the arguments any more. */
    default void run(Arguments arguments, Monitor monitor) {
        run(arguments, Journal.NONE, monitor);
    }

    /** Skips the tasks that the journal has, and records the others there. A back end with no tasks records nothing. */
    void run(Arguments arguments, Journal journal, Monitor monitor);

    /**
     * Runs with other values for some real scalars, which no shape follows. False if those need a plan of their own;
     * the outputs may then hold anything.
     */
    default boolean tryRun(Arguments arguments, Map<String, Value> changed, Monitor monitor) {
        return false;
    }

    /**
     * The median seconds that one run takes on the device, over runs that cycle through the arguments. On a GPU all
     * arguments must be resident, and the host's share of a launch is left out. Where the host takes part, it is by the
     * host's clock.
     */
    default double time(List<Arguments> rotation) {
        return Stopwatch.medianSeconds(run -> run(rotation.get(run % rotation.size()), Monitor.NONE));
    }

    /** The plan and its reasons, for people. */
    String explain();

    /** The program after each of the compiler's passes, for people. */
    default String passes() {
        return "";
    }

    /** The kernels' text. */
    String source();

    Work work();

    /** Inputs by their numbers, and outputs in the formula's order. */
    record Arguments(List<Storage> inputs, List<Storage> outputs) {}

    /**
     * An estimate of the bytes read and written, and of the instructions, counted per lane.
     *
     * @param f64Operations those of the instructions that need an f64 unit
     * @param libraryOperations those that are in functions which a CPU works out one value at a time
     */
    record Work(double bytes, double operations, double f64Operations, double libraryOperations, Guesses guesses) {
        /**
         * What only estimates of time take into account.
         *
         * @param operations with each range at its mean length, and without what kernels hoist
         * @param spared those of the counted operations that an early stop saves
         * @param scalarOperations those that a CPU does one at a time
         * @param gatheredBytes the cache lines that a CPU fetches for gathers
         * @param serialOperations those that one thread must do in turn, as the steps of a recurrence
         */
        public record Guesses(
                double operations,
                double spared,
                double scalarOperations,
                double gatheredBytes,
                double serialOperations) {
            /** One scalar operation takes as long as so many more in vectors. */
            private static final double SCALAR_SURCHARGE = 4;

            public Guesses(double operations, double spared) {
                this(operations, spared, 0, 0, 0);
            }

            Guesses plus(Guesses other) {
                return new Guesses(
                        operations + other.operations,
                        spared + other.spared,
                        scalarOperations + other.scalarOperations,
                        gatheredBytes + other.gatheredBytes,
                        serialOperations + other.serialOperations);
            }

            Guesses times(double factor) {
                return new Guesses(
                        factor * operations,
                        factor * spared,
                        factor * scalarOperations,
                        factor * gatheredBytes,
                        factor * serialOperations);
            }
        }

        public Work(double bytes, double operations, double f64Operations) {
            this(bytes, operations, f64Operations, 0, new Guesses(operations, 0));
        }

        public Work(double bytes, double operations) {
            this(bytes, operations, 0);
        }

        public static Work total(List<Work> works) {
            return new Work(
                    works.stream().mapToDouble(Work::bytes).sum(),
                    works.stream().mapToDouble(Work::operations).sum(),
                    works.stream().mapToDouble(Work::f64Operations).sum(),
                    works.stream().mapToDouble(Work::libraryOperations).sum(),
                    works.stream().map(Work::guesses).reduce(new Guesses(0, 0), Guesses::plus));
        }

        public Work times(double factor) {
            return new Work(
                    factor * bytes,
                    factor * operations,
                    factor * f64Operations,
                    factor * libraryOperations,
                    guesses.times(factor));
        }

        /** How many such tasks it fills. Tests make tasks smaller through the property. */
        public double inUnitsOf(Work task) {
            return Math.max(
                    bytes / task.bytes, operations / Long.getLong("tailfold.tile.operations", (long) task.operations));
        }

        /** The least time that the device's peaks allow, if nothing stops early. */
        public double seconds(DeviceFacts facts) {
            double arithmetic = operations * f64Slowdown(facts) / facts.operationsPerSecond();
            return Math.max(
                    bytes / facts.bytesPerSecond(),
                    Math.max(arithmetic, libraryOperations / facts.libraryOperationsPerSecond()));
        }

        /** For people, and for the choice of a device. */
        public double expectedSeconds(DeviceFacts facts) {
            double inParallel =
                    likely(facts).seconds(facts) * (stopsEarly(facts) ? 1 - guesses.spared / operations : 1);
            return Math.max(inParallel, serialSeconds(facts));
        }

        /** For what one thread must do in turn. */
        public double serialSeconds(DeviceFacts facts) {
            return guesses.serialOperations / facts.serialOperationsPerSecond();
        }

        public boolean stopsEarly(DeviceFacts facts) {
            return guesses.spared > 0 && !facts.isInLockstep();
        }

        /** As it is guessed to be, if nothing stops early. */
        public Work likely(DeviceFacts facts) {
            double share = operations > guesses.operations ? guesses.operations / operations : 1;
            boolean isCpu = !facts.isInLockstep();
            double all = guesses.operations + (isCpu ? Guesses.SCALAR_SURCHARGE * guesses.scalarOperations : 0);
            return new Work(
                    bytes + (isCpu ? guesses.gatheredBytes : 0),
                    all,
                    share * f64Operations,
                    share * libraryOperations,
                    new Guesses(all, 0));
        }

        /** How many times as long the arithmetic takes as it would in f32. */
        public double f64Slowdown(DeviceFacts facts) {
            double slowdown = f64Operations / operations * facts.operationsPerSecond() / facts.f64OperationsPerSecond();
            return slowdown > 1 ? slowdown : 1;
        }
    }
}
