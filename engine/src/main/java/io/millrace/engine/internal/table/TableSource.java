package io.millrace.engine.internal.table;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.internal.adapt.FlowSource;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The source of a table, whose reading stops at a row that fails a {@link UniqueKeyCheck}. So that row never enters a job or its journal,
 * whatever the failure policy, and a check is no part of a plan. One thread at a time reads it.
 */
public final class TableSource implements StoredSource {
    private final Source source;
    private final List<UniqueKeyCheck> checks = new ArrayList<>();
    private long journaledUpTo = Long.MIN_VALUE;

    private TableSource(Source source) {
        this.source = source;
    }

    /** A partitioned source is returned as it is, since its later rows are updates of their keys. */
    public static Source of(Source source) {
        return source instanceof PartitionedSource || source instanceof FlowSource ? source : new TableSource(source);
    }

    void add(UniqueKeyCheck check) {
        checks.add(check);
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        boolean hasRow;
        try {
            hasRow = source.next(row);
        } catch (UnavailableException unavailable) {
            // A database's rows start again from the first.
            checks.forEach(UniqueKeyCheck::forget);
            throw unavailable;
        }
        for (UniqueKeyCheck check : checks) {
            if (hasRow) {
                check.onRow(this, FlatRow.of(row), position() <= journaledUpTo);
            } else {
                check.onEnd(this);
            }
        }
        return hasRow;
    }

    @Override
    public boolean resumeAfter(long position) throws IOException {
        boolean goesOn = source.resumeAfter(position);
        journaledUpTo = goesOn ? Long.MIN_VALUE : position;
        return goesOn;
    }

    @Override
    public void checkStandIn(Source running) throws IOException {
        source.checkStandIn(running instanceof TableSource table ? table.source : running);
    }

    @Override
    public boolean mayRepeatRecords() {
        return source.mayRepeatRecords();
    }

    @Override
    public boolean startsOver() {
        return source.startsOver();
    }

    @Override
    public Schema schema() {
        return source.schema();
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
    public boolean isLive() {
        return source.isLive();
    }

    @Override
    public boolean isStored() {
        return source instanceof StoredSource stored && stored.isStored();
    }

    @Override
    public boolean canRewind() {
        return source instanceof StoredSource stored && stored.canRewind();
    }

    @Override
    public void rewind() throws IOException {
        ((StoredSource) source).rewind();
        journaledUpTo = Long.MIN_VALUE;
        checks.forEach(check -> check.onRewind(this));
    }

    @Override
    public void open() throws IOException {
        source.open();
    }

    @Override
    public void close() throws IOException {
        try (source) {
            checks.forEach(check -> check.onEnd(this));
        }
    }
}
