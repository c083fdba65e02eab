package io.millrace.server.internal.check;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** The first rows of a source. It tells no server how far it has read. One thread at a time owns it. */
class SourceHead implements DatedSource {
    private final Source source;
    private long left;

    private SourceHead(Source source, long rows) {
        this.source = source;
        this.left = rows;
    }

    static Source of(Source source, long rows) {
        return source instanceof PartitionedSource partitioned
                ? new Partitioned(partitioned, rows)
                : new SourceHead(source, rows);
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
        return left-- > 0 && source.next(row);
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

    /** Each partition keeps its own watermark, so no row is late that would not be in a job. */
    private static final class Partitioned extends SourceHead implements PartitionedSource {
        private final PartitionedSource partitions;

        Partitioned(PartitionedSource source, long rows) {
            super(source, rows);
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
