package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Calls of the Vector API, on vectors of one number of lanes. Operands and results are on the stack. */
final class VectorCalls {
    static final ClassDesc VECTOR = api("Vector");
    private static final ClassDesc MASK = api("VectorMask");
    private static final ClassDesc SPECIES = api("VectorSpecies");
    private static final ClassDesc OPERATORS = api("VectorOperators");
    private static final ClassDesc BYTE_ORDER = ClassDesc.of(ByteOrder.class.getName());

    private final CodeBuilder code;
    private final int lanes;

    VectorCalls(CodeBuilder code, int lanes) {
        this.code = code;
        this.lanes = lanes;
    }

    private static ClassDesc api(String name) {
        return ClassDesc.of("jdk.incubator.vector." + name);
    }

    void species(Kind kind) {
        code.getstatic(kind.vector(), "SPECIES_" + lanes * kind.bits(), SPECIES);
    }

    void vectorClass(Kind kind) {
        species(kind);
        code.invokeinterface(SPECIES, "vectorType", MethodTypeDesc.of(ConstantDescs.CD_Class));
    }

    /** Takes a species and a scalar. */
    void broadcast(Kind kind) {
        code.invokestatic(kind.vector(), "broadcast", MethodTypeDesc.of(kind.vector(), SPECIES, kind.scalar()));
    }

    /** Adds each lane's number. */
    void addLaneNumbers() {
        code.iconst_1()
                .invokevirtual(
                        Kind.INT.vector(), "addIndex", MethodTypeDesc.of(Kind.INT.vector(), ConstantDescs.CD_int));
    }

    void operator(String name, String family) {
        code.getstatic(OPERATORS, name, api("VectorOperators$" + family));
    }

    /** Takes a vector, an operator, and the other operands. */
    void lanewise(Kind kind, int arity) {
        List<ClassDesc> parameters = new ArrayList<>(List.of(
                api("VectorOperators$" + List.of("Unary", "Binary", "Ternary").get(arity - 1))));
        parameters.addAll(Collections.nCopies(arity - 1, VECTOR));
        code.invokevirtual(kind.vector(), "lanewise", MethodTypeDesc.of(kind.vector(), parameters));
    }

    /** Takes a vector, an operator, and one distance for all lanes. */
    void shift(Kind kind) {
        code.invokevirtual(
                kind.vector(),
                "lanewise",
                MethodTypeDesc.of(kind.vector(), api("VectorOperators$Binary"), kind.scalar()));
    }

    /** Takes a vector, a comparison and a vector. */
    void compare(Kind kind) {
        code.invokevirtual(
                kind.vector(), "compare", MethodTypeDesc.of(MASK, api("VectorOperators$Comparison"), VECTOR));
    }

    /** Takes the vector for false, the one for true, and a mask. */
    void blend(Kind kind) {
        code.invokevirtual(kind.vector(), "blend", MethodTypeDesc.of(kind.vector(), VECTOR, MASK));
    }

    /** Pushes a constant vector of lane numbers, for {@link #selectFrom}. */
    void laneOrder(Kind kind, LaneOrder order) {
        code.ldc(DynamicConstantDesc.ofNamed(
                ConstantDescs.ofConstantBootstrap(
                        ClassDesc.of(LaneOrder.class.getName()),
                        "vector",
                        ConstantDescs.CD_Object,
                        ConstantDescs.CD_int),
                order.name(),
                kind.vector(),
                lanes));
    }

    /** Takes lane numbers, and two vectors whose lanes they count through. */
    void selectFrom(Kind kind) {
        code.invokevirtual(kind.vector(), "selectFrom", MethodTypeDesc.of(kind.vector(), VECTOR, VECTOR));
    }

    void convert(Kind from, Kind to) {
        if (from == to) {
            return;
        }
        operator(from.letter() + "2" + to.letter(), "Conversion");
        species(to);
        code.iconst_0()
                .invokevirtual(
                        from.vector(),
                        "convertShape",
                        MethodTypeDesc.of(VECTOR, api("VectorOperators$Conversion"), SPECIES, ConstantDescs.CD_int))
                .checkcast(to.vector());
    }

    void reinterpret(Kind from, Kind to) {
        code.invokevirtual(from.vector(), "reinterpretAs" + to.word() + "s", MethodTypeDesc.of(to.vector()));
    }

    void castMask(Kind from, Kind to) {
        if (from != to) {
            species(to);
            code.invokevirtual(MASK, "cast", MethodTypeDesc.of(MASK, SPECIES));
        }
    }

    void maskOperation(String name, int arity) {
        code.invokevirtual(MASK, name, MethodTypeDesc.of(MASK, Collections.nCopies(arity - 1, MASK)));
    }

    void maskTest(String name) {
        code.invokevirtual(MASK, name, MethodTypeDesc.of(ConstantDescs.CD_boolean));
    }

    /** Takes a species, then an array and an index, or a segment and an offset. */
    static void load(CodeBuilder code, Kind kind, boolean isArray) {
        MethodTypeDesc type = MethodTypeDesc.of(kind.vector(), place(code, kind, isArray));
        code.invokestatic(
                kind.vector(), isArray ? "fromArray" : "fromMemorySegment", type.insertParameterTypes(0, SPECIES));
    }

    /** Takes a vector, then a place as {@link #load} does. */
    static void store(CodeBuilder code, Kind kind, boolean isArray) {
        MethodTypeDesc type = MethodTypeDesc.of(ConstantDescs.CD_void, place(code, kind, isArray));
        code.invokevirtual(kind.vector(), isArray ? "intoArray" : "intoMemorySegment", type);
    }

    /** As {@link #load} from a segment. */
    static void loadAnyKind(CodeBuilder code) {
        code.invokeinterface(SPECIES, "fromMemorySegment", MethodTypeDesc.of(VECTOR, placeInSegment(code)));
    }

    static void storeAnyKind(CodeBuilder code) {
        code.invokevirtual(VECTOR, "intoMemorySegment", MethodTypeDesc.of(ConstantDescs.CD_void, placeInSegment(code)));
    }

    /** Pushes the byte order if it is needed, and returns the types that name a place. */
    private static List<ClassDesc> place(CodeBuilder code, Kind kind, boolean isArray) {
        return isArray ? List.of(kind.scalar().arrayType(), ConstantDescs.CD_int) : placeInSegment(code);
    }

    private static List<ClassDesc> placeInSegment(CodeBuilder code) {
        code.invokestatic(BYTE_ORDER, "nativeOrder", MethodTypeDesc.of(BYTE_ORDER));
        return List.of(Frame.SEGMENT, ConstantDescs.CD_long, BYTE_ORDER);
    }

    int lanes() {
        return lanes;
    }
}
