package io.millrace.connectors.files.internal;

import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Optional;

/** A regular file that is read to its end, and that a journal can have read again. One thread at a time reads it. */
public final class StoredFile implements StoredSource, DatedSource {
    private final Opener opener;
    private final ReadSettings settings;
    private volatile TextSource rows;
    private boolean isReopening;

    /** Opens the file at its start. */
    @FunctionalInterface
    public interface Opener {
        TextSource open(ReadSettings settings) throws IOException;
    }

    public StoredFile(Opener opener, ReadSettings settings) throws IOException {
        this.opener = opener;
        this.settings = settings;
        this.rows = opener.open(settings);
    }

    @Override
    public Schema schema() {
        return rows.schema();
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        return rows.next(row);
    }

    @Override
    public long position() {
        return rows.position();
    }

    @Override
    public String describe(long position) {
        return rows.describe(position);
    }

    @Override
    public boolean isStored() {
        return true;
    }

    @Override
    public boolean canRewind() {
        return true;
    }

    @Override
    public void rewind() throws IOException {
        Schema before = rows.schema();
        rows.close();
        // The sample's warnings have been given.
        isReopening = true;
        rows = opener.open(settings.warningTo(warning -> {
            if (!isReopening) {
                settings.warn(warning);
            }
        }));
        isReopening = false;
        if (!rows.schema().equals(before)) {
            throw new IOException(settings.name() + " changed while the job started: start it again");
        }
    }

    @Override
    public Optional<TimeColumn> timeColumn() {
        return rows.timeColumn();
    }

    @Override
    public void hideTimeColumn() {
        rows.hideTimeColumn();
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }

    TextSource text() {
        return rows;
    }
}
