package org.tailfold.cpu.bytecode;

import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** The ways to pick one vector's lanes from two, whose lanes are counted through. */
enum LaneOrder {
    /** The second starts at the first's last element, so that it ends at the last one that is wanted. */
    EVERY_OTHER,
    /** The two take turns. */
    FIRST_HALVES,
    SECOND_HALVES;

    private int source(int lane, int lanes) {
        return switch (this) {
            case EVERY_OTHER -> 2 * lane + 2 * lane / lanes;
            case FIRST_HALVES -> lane / 2 + lane % 2 * lanes;
            case SECOND_HALVES -> (lanes + lane) / 2 + lane % 2 * lanes;
        };
    }

    /** The bootstrap method of a kernel's constant: the named order, as a vector of reals of this class. */
    static Object vector(MethodHandles.Lookup kernel, String name, Class<?> type, int lanes) {
        float[] floats = new float[lanes];
        double[] doubles = new double[lanes];
        for (int lane = 0; lane < lanes; lane++) {
            floats[lane] = (float) valueOf(name).source(lane, lanes);
            doubles[lane] = floats[lane];
        }
        return type == FloatVector.class
                ? FloatVector.fromArray(
                        VectorSpecies.of(float.class, VectorShape.forBitSize(lanes * Float.SIZE)), floats, 0)
                : DoubleVector.fromArray(
                        VectorSpecies.of(double.class, VectorShape.forBitSize(lanes * Double.SIZE)), doubles, 0);
    }
}
