package io.millrace.engine.internal.input;

import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** The few rows that a {@link JumpGate} holds, in order of arrival. Their copies are used again. The sequencer's thread owns it. */
final class HeldRows implements Persistent {
    private final Schema schema;

    /** Those from {@link #size} on are spare. */
    private final List<Held> rows = new ArrayList<>();

    /** Loaded rows, until their schema is known. */
    private final List<UnsafeBuffer> loaded = new ArrayList<>();

    private int size;

    static final class Held {
        final FlatRow row;
        long timeNs;
        long sequence;
        long position;

        /** Whether the row counts as early if no later row ever settles it. */
        boolean isWild;

        Held(Schema schema) {
            this.row = FlatRow.allocate(schema, FlatRow.MAX_BYTES);
        }
    }

    HeldRows(Schema schema, int spareRows) {
        this.schema = schema;
        for (int i = 0; i < spareRows; i++) {
            rows.add(new Held(schema));
        }
    }

    int size() {
        return size;
    }

    Held at(int index) {
        return rows.get(index);
    }

    /** Adds a held row for the caller to fill. */
    Held add() {
        if (size == rows.size()) {
            rows.add(new Held(schema));
        }
        return rows.get(size++);
    }

    /** The result is valid until the next {@link #add}. */
    Held remove(int index) {
        Held removed = rows.remove(index);
        rows.add(removed);
        size--;
        return removed;
    }

    /** Call {@link #decode} after loading. */
    @Override
    public void persist(SavedFields fields) {
        int count = fields.keep(size);
        for (int i = 0; i < count; i++) {
            Held held = fields.isLoading() ? add() : at(i);
            held.timeNs = fields.keep(held.timeNs);
            held.sequence = fields.keep(held.sequence);
            held.position = fields.keep(held.position);
            held.isWild = fields.keep(held.isWild);
            int length = fields.keep(held.row.length());
            UnsafeBuffer bytes = new UnsafeBuffer(new byte[BitUtil.align(length, Long.BYTES)]);
            if (!fields.isLoading()) {
                held.row.store(bytes, 0);
            }
            for (int at = 0; at < length; at += Long.BYTES) {
                bytes.putLong(at, fields.keep(bytes.getLong(at)));
            }
            if (fields.isLoading()) {
                loaded.add(new UnsafeBuffer(bytes.byteArray(), 0, length));
            }
        }
    }

    /** Makes rows of the loaded bytes, which were written under this schema. */
    void decode(Schema saved) {
        for (int i = 0; i < loaded.size(); i++) {
            FlatRow view = FlatRow.view(saved);
            view.wrap(loaded.get(i), 0, loaded.get(i).capacity());
            at(i).row.load(RowWidener.to(schema).apply(view));
        }
        loaded.clear();
    }
}
