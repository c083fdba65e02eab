package io.millrace.state.internal;

import org.agrona.collections.LongArrayList;

/**
 * Saves a structure's few on-heap numbers to a checkpoint, or loads them. One method does both, so that the two can't
 * drift apart: {@code size = fields.keep(size)}. The order of the calls is part of the stored format.
 */
public final class SavedFields {
    private final LongArrayList values;
    private final boolean loading;
    private int next;

    private SavedFields(LongArrayList values, boolean loading) {
        this.values = values;
        this.loading = loading;
    }

    public static long[] save(Persistent owner) {
        return save(owner, 0);
    }

    /** The same, with no garbage if there are as many fields as expected. */
    public static long[] save(Persistent owner, int expectedCount) {
        long[] room = new long[expectedCount];
        SavedFields fields = new SavedFields(new LongArrayList(room, 0, LongArrayList.DEFAULT_NULL_VALUE), false);
        owner.persist(fields);
        return fields.values.size() == expectedCount ? room : fields.values.toLongArray();
    }

    public static void load(Persistent owner, long[] saved) {
        SavedFields fields =
                new SavedFields(new LongArrayList(saved, saved.length, LongArrayList.DEFAULT_NULL_VALUE), true);
        owner.persist(fields);
        if (fields.next != saved.length) {
            throw fields.mismatch();
        }
    }

    public boolean isLoading() {
        return loading;
    }

    /** When saving, stores the value and returns it. When loading, returns the stored one. */
    public long keep(long value) {
        if (!loading) {
            values.addLong(value);
            return value;
        }
        if (next == values.size()) {
            throw mismatch();
        }
        return values.getLong(next++);
    }

    public int keep(int value) {
        return (int) keep((long) value);
    }

    public boolean keep(boolean value) {
        return keep(value ? 1L : 0L) != 0;
    }

    /** Passes over a field of the stored format that is unused. */
    public void skip() {
        keep(0L);
    }

    private IllegalStateException mismatch() {
        return new IllegalStateException("the " + values.size() + " saved fields are not those of this structure");
    }
}
