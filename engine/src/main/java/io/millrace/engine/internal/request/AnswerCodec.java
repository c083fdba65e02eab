package io.millrace.engine.internal.request;

import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Stores an answer with its fields' names and types, since a pipeline with another reply may have to give it. Immutable.
 *
 * <pre>
 * answer   | field | field | ... |      those that are not NULL
 * field    | hash of its name: 4 | hash of its type: 4 | length: 4 | value |
 * </pre>
 */
final class AnswerCodec {
    private static final int TYPE = 4;
    private static final int LENGTH = 8;
    private static final int VALUE = 12;

    private final Column[] columns;
    private final int[] names;
    private final int[] types;

    AnswerCodec(Schema reply) {
        this.columns = Column.allOf(reply);
        this.names = StoredHashes.ofNames(columns);
        this.types = StoredHashes.ofTypes(columns);
    }

    long sizeBytes(FlatRow answer) {
        long bytes = 0;
        for (Column column : columns) {
            bytes += answer.has(column) ? VALUE + lengthOf(answer, column) : 0;
        }
        return bytes;
    }

    void write(FlatRow answer, UnsafeBuffer target, int start) {
        int at = start;
        for (int i = 0; i < columns.length; i++) {
            Column column = columns[i];
            if (answer.has(column)) {
                int length = lengthOf(answer, column);
                target.putInt(at, names[i]);
                target.putInt(at + TYPE, types[i]);
                target.putInt(at + LENGTH, length);
                if (column.isVariable()) {
                    target.putBytes(at + VALUE, answer.buffer(), answer.bytesStart(column.offset()), length);
                } else {
                    target.putLong(at + VALUE, answer.slot(column));
                    if (column.isWide()) {
                        target.putLong(at + VALUE + Long.BYTES, answer.highBits(column));
                    }
                }
                at += VALUE + length;
            }
        }
    }

    /** Fills a row of NULLs by name. It returns null, or else the first field that was stored with another type. */
    @Nullable
    Column read(DirectBuffer source, int start, int length, FlatRow answer) {
        for (int at = start; at < start + length; at += VALUE + source.getInt(at + LENGTH)) {
            int index = indexOf(source.getInt(at));
            if (index < 0) {
                continue;
            }
            Column column = columns[index];
            if (source.getInt(at + TYPE) != types[index]) {
                return column;
            }
            if (column.isVariable()) {
                answer.putBytes(column, source, at + VALUE, source.getInt(at + LENGTH));
            } else if (column.isWide()) {
                answer.putDecimal(column, source.getLong(at + VALUE + Long.BYTES), source.getLong(at + VALUE));
            } else {
                answer.putSlot(column, source.getLong(at + VALUE));
            }
        }
        return null;
    }

    private int indexOf(int name) {
        for (int i = 0; i < names.length; i++) {
            if (names[i] == name) {
                return i;
            }
        }
        return -1;
    }

    private static int lengthOf(FlatRow row, Column column) {
        return column.isVariable() ? row.bytesLength(column.offset()) : column.slotBytes();
    }
}
