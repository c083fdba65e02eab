package io.millrace.pipelines.internal.endpoint;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * The first rows of a source. It tells no server how far it has read. One thread at a time reads it, and any may ask how it stands.
 */
public class SourceHead implements DatedSource, StoredSource {
    private final Source source;
    private final Listener listener;
    private long left;
    private volatile boolean isCut;
    private volatile boolean hasEnded;

    /** Hears of a head's last row, on the thread that reads it. */
    public interface Listener {
        /** The head ends when this returns, whether or not its source {@linkplain #isCut has more}. */
        void atLastRow(SourceHead head) throws InterruptedException;
    }

    private SourceHead(Source source, long rows, Listener listener) {
        this.source = source;
        this.left = rows;
        this.listener = listener;
    }

    public static SourceHead of(Source source, long rows, Listener listener) {
        return source instanceof PartitionedSource partitioned
                ? new Partitioned(partitioned, rows, listener)
                : new SourceHead(source, rows, listener);
    }

    /** Whether it has given all its rows, and its source has more. */
    public boolean isCut() {
        return isCut;
    }

    /** Whether it has met its source's end. */
    public boolean hasEnded() {
        return hasEnded;
    }

    /** So a job learns a file's disorder as it would from the file itself. */
    @Override
    public boolean isStored() {
        return source instanceof StoredSource stored && stored.isStored();
    }

    @Override
    public Schema schema() {
        return source.schema();
    }

    @Override
    public void open() throws IOException {
        source.open();
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        boolean isWanted = left-- > 0;
        boolean hasRow = isWanted ? source.next(row) : hasMore(row);
        if (isWanted && hasRow) {
            return true;
        }
        isCut = hasRow;
        hasEnded = !hasRow;
        try {
            listener.atLastRow(this);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    @Override
    public long position() {
        return source.position();
    }

    @Override
    public String describe(long position) {
        return source.describe(position);
    }

    @Override
    public Optional<TimeColumn> timeColumn() {
        return source instanceof DatedSource dated ? dated.timeColumn() : Optional.empty();
    }

    @Override
    public void hideTimeColumn() {
        if (source instanceof DatedSource dated) {
            dated.hideTimeColumn();
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private boolean hasMore(RowWriter scratch) throws IOException {
        try {
            return source.next(scratch);
        } catch (BadRowException stillARow) {
            return true;
        }
    }

    /** Each partition keeps its own watermark, so no row is late that would not be in a job. */
    private static final class Partitioned extends SourceHead implements PartitionedSource {
        private final PartitionedSource partitions;

        Partitioned(PartitionedSource source, long rows, Listener listener) {
            super(source, rows, listener);
            partitions = source;
        }

        @Override
        public String identity() {
            return partitions.identity();
        }

        @Override
        public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException {
            return partitions.begin(journaled, reports);
        }
    }
}
