package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Footprint;

/** The locals of one method, and the fields of the class that it fills them from. */
final class Frame {
    static final ClassDesc OWNER = ClassDesc.of(KernelCode.class.getPackageName() + ".Generated");
    static final ClassDesc SEGMENT = ClassDesc.of(MemorySegment.class.getName());

    /** Where an unchecked buffer's segment starts. */
    record Address(Buffer buffer) {}

    private final CodeBuilder code;
    private final Set<Buffer> unchecked;
    private final Map<Object, String> fields;
    private final Map<Object, Integer> slots = new HashMap<>();

    /** @param fields the name of the field for each buffer, argument, and variable that a lane loop takes */
    Frame(CodeBuilder code, Map<Object, String> fields, Set<Buffer> unchecked) {
        this.unchecked = unchecked;
        this.code = code;
        this.fields = fields;
    }

    static ClassDesc typeOf(Object thing) {
        if (thing instanceof Buffer buffer) {
            return buffer.role().isDeclared()
                    ? Kind.of(buffer.element()).scalar().arrayType()
                    : SEGMENT;
        }
        return thing instanceof Address
                ? ConstantDescs.CD_long
                : Kind.of((Expr) thing).scalar();
    }

    CodeBuilder code() {
        return code;
    }

    /** See {@link UncheckedAccess}. Scalar code indexes a scratch array as Java does, even so. */
    boolean isUnchecked(Buffer buffer) {
        return unchecked.contains(buffer);
    }

    private boolean hasAddress(Object thing) {
        return thing instanceof Buffer buffer && fields.containsKey(new Address(buffer));
    }

    void fetch(Footprint footprint) {
        footprint.buffers().forEach(buffer -> fetch(hasAddress(buffer) ? new Address(buffer) : buffer));
        footprint.arguments().forEach(this::fetch);
    }

    void fetch(Object thing) {
        ClassDesc type = typeOf(thing);
        int slot = code.allocateLocal(TypeKind.from(type));
        code.aload(0).getfield(OWNER, fields.get(thing), type).storeLocal(TypeKind.from(type), slot);
        slots.put(thing, slot);
        if (type.equals(SEGMENT)) {
            // The profile of this call tells HotSpot the segment's class; the JDK's own profiles mix all kernels'.
            code.aload(slot)
                    .invokeinterface(SEGMENT, "byteSize", MethodTypeDesc.of(ConstantDescs.CD_long))
                    .pop2();
        } else if (type.isArray()) {
            // HotSpot puts barriers around an unchecked access whose array may be null.
            code.aload(slot).arraylength().pop();
        }
    }

    /** Copies a local into its field, for a lane loop to fetch. */
    void publish(Expr variable) {
        code.aload(0);
        load(variable);
        code.putfield(OWNER, fields.get(variable), typeOf(variable));
    }

    int declare(Expr variable) {
        int slot = code.allocateLocal(Kind.of(variable).type());
        slots.put(variable, slot);
        return slot;
    }

    int slot(Object thing) {
        return Objects.requireNonNull(slots.get(thing), "a kernel uses a variable that it never declares");
    }

    void load(Object thing) {
        if (hasAddress(thing)) {
            code.aload(0).getfield(OWNER, fields.get(thing), SEGMENT);
        } else {
            code.loadLocal(TypeKind.from(typeOf(thing)), slot(thing));
        }
    }

    void loadAddress(Buffer buffer) {
        load(new Address(buffer));
    }
}
