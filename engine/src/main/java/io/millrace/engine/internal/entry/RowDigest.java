package io.millrace.engine.internal.entry;

import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A 64-bit checksum of a row's values, which is part of the stored format. It depends neither on the order in which they were set
 * nor on NULL fields at the end. It is not cryptographic.
 */
public final class RowDigest {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private RowDigest() {}

    /** Carries a digest on over these fields of a row. */
    public static long of(long before, FlatRow row, Column[] columns) {
        long digest = mix(before, -1);
        for (Column column : columns) {
            if (row.has(column)) {
                digest = ofValue(digest + column.index(), row, column);
            }
        }
        return digest;
    }

    /** Carries a digest on over one field, which is not NULL. */
    public static long ofValue(long before, FlatRow row, Column column) {
        return column.isVariable()
                ? ofBytes(before, row.buffer(), row.bytesStart(column.offset()), row.bytesLength(column.offset()))
                : mix(column.isWide() ? mix(before, row.highBits(column)) : before, row.slot(column));
    }

    public static long mix(long digest, long word) {
        long product = (digest ^ word) * ODD + 1;
        return product ^ product >>> 29;
    }

    private static long ofBytes(long before, UnsafeBuffer bytes, int start, int length) {
        long digest = mix(before, length);
        int at = start;
        for (; at + Long.BYTES <= start + length; at += Long.BYTES) {
            digest = mix(digest, bytes.getLong(at));
        }
        long rest = 0;
        for (; at < start + length; at++) {
            rest = rest << Byte.SIZE | (bytes.getByte(at) & 0xFF);
        }
        return mix(digest, rest);
    }
}
