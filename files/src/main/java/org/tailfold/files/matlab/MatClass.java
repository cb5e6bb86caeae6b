package org.tailfold.files.matlab;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.tailfold.ElementType;

/** MATLAB's numeric classes, with their codes in version 5: one for an array's class, and one for stored data. */
enum MatClass {
    DOUBLE(ElementType.F64, 6, 9),
    SINGLE(ElementType.F32, 7, 7),
    INT8(ElementType.I8, 8, 1),
    UINT8(ElementType.U8, 9, 2),
    INT16(ElementType.I16, 10, 3),
    UINT16(ElementType.U16, 11, 4),
    INT32(ElementType.I32, 12, 5),
    UINT32(ElementType.U32, 13, 6),
    INT64(ElementType.I64, 14, 12),
    UINT64(ElementType.U64, 15, 13),
    /** In version 5 it is uint8 with a flag, so a search by a code finds that first. */
    LOGICAL(ElementType.BOOL, 9, 2);

    final ElementType type;
    final int classCode;
    final int dataCode;

    MatClass(ElementType type, int classCode, int dataCode) {
        this.type = type;
        this.classCode = classCode;
        this.dataCode = dataCode;
    }

    static Optional<MatClass> find(Predicate<MatClass> test) {
        return Arrays.stream(values()).filter(test).findFirst();
    }

    static MatClass of(ElementType type) {
        return find(known -> known.type == type.partType()).orElseThrow();
    }

    String matlabName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
