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
    private final boolean isEndless;
    private long left;
    private volatile boolean isCut;
    private volatile boolean hasEnded;
    private volatile boolean isClosed;

    /** Hears of a head's last row, on the thread that reads it, and again once one that has ended is closed. */
    public interface Listener {
        /** The head ends when this returns, whether or not its source {@linkplain #isCut has more}. */
        void atLastRow(SourceHead head) throws InterruptedException;
    }

    private SourceHead(Source source, long rows, boolean isEndless, Listener listener) {
        this.isEndless = isEndless;
        this.source = source;
        this.left = rows;
        this.listener = listener;
    }

    /** With {@code isEndless}, the source stands for one that would wait where it ends. */
    public static SourceHead of(Source source, long rows, boolean isEndless, Listener listener) {
        return source instanceof PartitionedSource partitioned
                ? new Partitioned(partitioned, rows, isEndless, listener)
                : new SourceHead(source, rows, isEndless, listener);
    }

    /** Whether it has given all its rows, and its source has more. */
    public boolean isCut() {
        return isCut;
    }

    /** Whether it has met its source's end, and its job is done with it. */
    public boolean hasEnded() {
        return hasEnded && isClosed && !isEndless;
    }

    /** Whether it has given all that an endless source has for now. */
    public boolean isDrained() {
        return hasEnded && isEndless;
    }

    @Override
    public boolean isLive() {
        return isEndless || source instanceof PartitionedSource;
    }

    /** So a job learns a file's disorder as it would from the file itself. */
    @Override
    public boolean isStored() {
        return !isEndless && source instanceof StoredSource stored && stored.isStored();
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
        tellListener();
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
        isClosed = true;
        if (hasEnded()) {
            tellListener();
        }
    }

    private void tellListener() {
        try {
            listener.atLastRow(this);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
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

        Partitioned(PartitionedSource source, long rows, boolean isEndless, Listener listener) {
            super(source, rows, isEndless, listener);
            partitions = source;
        }

        @Override
        public String identity() {
            return partitions.identity();
        }

        @Override
        public Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException {
            return partitions.begin(journaled, super.isEndless ? new Unending(reports) : reports);
        }
    }

    /** A partition that ended would stop holding the watermark back. */
    private record Unending(PartitionedSource.Reports job) implements PartitionedSource.Reports {
        @Override
        public void behind(int partition, long nextOffset) {
            job.behind(partition, nextOffset);
        }

        @Override
        public void caughtUp(int partition, long nextOffset) {
            job.caughtUp(partition, nextOffset);
        }

        @Override
        public void held(int partition, long offset, String obstacle) throws IOException {
            job.held(partition, offset, obstacle);
        }

        @Override
        public void ended(int partition, long nextOffset) {}

        @Override
        public void entered(int partition, PartitionedSource.Epoch epoch) {
            job.entered(partition, epoch);
        }

        @Override
        public Optional<PartitionedSource.Epoch> journaledEpoch(int partition) {
            return job.journaledEpoch(partition);
        }

        @Override
        public boolean isTable() {
            return job.isTable();
        }

        @Override
        public void loaded() {
            job.loaded();
        }
    }
}
