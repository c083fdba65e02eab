package io.millrace.engine.internal.context;

import io.millrace.engine.internal.entry.RowDigest;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts one sink's rows, and keeps a digest of them and their sequences. Its stage's thread owns it, and one other may {@link #copyTo}. */
public final class SinkDigest implements Persistent {
    private final SinkNode sink;
    private final Column[] columns;

    /** Odd while the values below are being changed. */
    private final AtomicLong changes = new AtomicLong();

    private final Copy now = new Copy();
    private @Nullable Check check;

    /** Checks a digest against what an earlier run recorded. It throws where they differ. */
    public interface Check {
        /** Sees each row before its sink does. */
        void onRow(SinkDigest sinkDigest, FlatRow row);

        /** Called once all rows up to the end of the recording have come. */
        void onEnd(SinkDigest sinkDigest);
    }

    /** A digest's values at one moment. One thread owns it. */
    public static final class Copy implements Persistent {
        public long count;
        public long sequence;
        public long digest;

        @Override
        public void persist(SavedFields fields) {
            count = fields.keep(count);
            sequence = fields.keep(sequence);
            digest = fields.keep(digest);
        }
    }

    public SinkDigest(SinkNode sink) {
        this.sink = sink;
        this.columns = Column.allOf(sink.schema());
    }

    /** Its name in a checkpoint. */
    public static String keyOf(String sink) {
        return "output/" + sink;
    }

    public SinkNode sink() {
        return sink;
    }

    public long count() {
        return now.count;
    }

    public long sequence() {
        return now.sequence;
    }

    public long digest() {
        return now.digest;
    }

    /** Set it before the stage runs. It lasts until the next checkpoint. */
    public void checkWith(Check newCheck) {
        check = newCheck;
    }

    /** Says whether it has more rows than the copy and was at rest, and then updates the copy. It never waits. */
    public boolean copyTo(Copy copy) {
        long before = changes.get();
        long seenCount = now.count;
        long seenSequence = now.sequence;
        long seenDigest = now.digest;
        VarHandle.acquireFence();
        if (seenCount == copy.count || before % 2 != 0 || before != changes.get()) {
            return false;
        }
        copy.count = seenCount;
        copy.sequence = seenSequence;
        copy.digest = seenDigest;
        return true;
    }

    @Override
    public void persist(SavedFields fields) {
        if (check != null && !fields.isLoading()) {
            check.onEnd(this);
            check = null;
        }
        now.persist(fields);
    }

    public void add(FlatRow row, long rowSequence) {
        long next = RowDigest.of(RowDigest.mix(now.digest, rowSequence), row, columns);
        long before = changes.getPlain();
        changes.setOpaque(before + 1);
        VarHandle.storeStoreFence();
        now.count++;
        now.sequence = rowSequence;
        now.digest = next;
        changes.setRelease(before + 2);
        if (check != null) {
            check.onRow(this, row);
        }
    }
}
