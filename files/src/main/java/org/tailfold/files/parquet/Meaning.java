package org.tailfold.files.parquet;

import static java.lang.Double.doubleToRawLongBits;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.hardwood.metadata.LogicalType;
import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.schema.ColumnSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;

/** What a column's stored values stand for. */
sealed interface Meaning {
    /** A kind of data that is not read, such as "text". */
    record Other(String kind) implements Meaning {}

    /** A number is carried in a long: as itself, or if the type is real, as the bits of a double. */
    record Numbers(ElementType type, LongUnaryOperator fromInteger, ToDoubleFunction<byte[]> fromBytes)
            implements Meaning {
        double toDouble(long number) {
            if (type.isReal()) {
                return Double.longBitsToDouble(number);
            }
            // Halved, with the last bit kept for the rounding.
            return type == ElementType.U64 && number < 0
                    ? 2 * (double) ((number >>> 1) | (number & 1))
                    : (double) number;
        }
    }

    long NANOS = 1_000_000_000;
    long SECONDS_IN_A_DAY = 86_400;
    long JULIAN_DAY_OF_1970 = 2_440_588;

    /** {@code ticks} are those in a second, if the column is a duration. */
    static Meaning of(ColumnSchema column, @Nullable Long ticks) {
        if (column.maxRepetitionLevel() > 0) {
            return new Other("list or map");
        }
        return switch (column.logicalType()) {
            case null -> ticks == null ? plain(column.type()) : seconds(ticks);
            case LogicalType.NullType _ -> real(_ -> Double.NaN);
            case LogicalType.IntType(int bits, boolean isSigned) ->
                ticks == null ? integer(bits, isSigned) : seconds(ticks);
            case LogicalType.Float16Type _ ->
                real(
                        ElementType.F16,
                        bytes -> Float.float16ToFloat(littleEndian(bytes).getShort()));
            case LogicalType.DecimalType(int scale, int _) ->
                new Numbers(
                        ElementType.F64,
                        digits -> doubleToRawLongBits(
                                BigDecimal.valueOf(digits, scale).doubleValue()),
                        digits -> new BigDecimal(new BigInteger(digits), scale).doubleValue());
            case LogicalType.DateType _ -> real(days -> (double) (days * SECONDS_IN_A_DAY));
            case LogicalType.TimeType time -> seconds(ticks(time.unit()));
            case LogicalType.TimestampType time -> seconds(ticks(time.unit()));
            case LogicalType.StringType _, LogicalType.EnumType _, LogicalType.JsonType _ -> new Other("text");
            default -> new Other(column.logicalType().toString().toLowerCase(Locale.ROOT));
        };
    }

    private static Meaning plain(PhysicalType stored) {
        return switch (stored) {
            case BOOLEAN -> kept(ElementType.BOOL);
            case INT32 -> kept(ElementType.I32);
            case INT64 -> kept(ElementType.I64);
            case FLOAT -> kept(ElementType.F32);
            case DOUBLE -> kept(ElementType.F64);
            case INT96 -> real(ElementType.F64, Meaning::impalaTime);
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> new Other("text or binary");
        };
    }

    private static Meaning integer(int bits, boolean isSigned) {
        ElementType type = ElementType.valueOf((isSigned ? "I" : "U") + bits);
        return type == ElementType.U32
                ? new Numbers(type, stored -> stored & 0xffff_ffffL, Meaning::misfit)
                : kept(type);
    }

    private static Meaning kept(ElementType type) {
        return new Numbers(type, stored -> stored, Meaning::misfit);
    }

    private static Meaning real(LongToDoubleFunction value) {
        return new Numbers(
                ElementType.F64, stored -> doubleToRawLongBits(value.applyAsDouble(stored)), Meaning::misfit);
    }

    private static Meaning real(ElementType type, ToDoubleFunction<byte[]> value) {
        return new Numbers(type, stored -> (long) misfit(stored), value);
    }

    private static Meaning seconds(long ticks) {
        // A count of nanoseconds is past 2^53, so it is divided before it is rounded.
        return real(count -> Math.abs(count / ticks) < (1L << 53) / ticks
                ? (double) count / (double) ticks
                : (double) Math.floorDiv(count, ticks) + (double) Math.floorMod(count, ticks) / (double) ticks);
    }

    private static long ticks(LogicalType.TimeUnit unit) {
        return switch (unit) {
            case MILLIS -> 1000;
            case MICROS -> 1_000_000;
            case NANOS -> NANOS;
        };
    }

    /** Nanoseconds of the day, and a Julian day. Spark writes it too. */
    private static double impalaTime(byte[] stored) {
        ByteBuffer parts = littleEndian(stored);
        long nanos = parts.getLong();
        long seconds = (parts.getInt() - JULIAN_DAY_OF_1970) * SECONDS_IN_A_DAY + Math.floorDiv(nanos, NANOS);
        return (double) seconds + (double) Math.floorMod(nanos, NANOS) / NANOS;
    }

    private static ByteBuffer littleEndian(byte[] stored) {
        return ByteBuffer.wrap(stored).order(LITTLE_ENDIAN);
    }

    private static double misfit(Object stored) {
        throw new IllegalArgumentException("the logical type does not fit " + stored);
    }
}
