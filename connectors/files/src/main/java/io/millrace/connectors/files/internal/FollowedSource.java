package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.engine.Source;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;

/**
 * The rows of a growing file, and of each file that takes its name. One thread reads, and any may close. A position
 * holds the line, and above it the number of files before this one.
 */
public final class FollowedSource implements Source {
    private static final int LINE_BITS = 44;
    private static final long LINE_MASK = (1L << LINE_BITS) - 1;

    private final ReadSettings live;
    private final Schema schema;
    private volatile GrowingFile file;
    private volatile boolean closed;
    private TextSource rows;
    private long earlierFiles;
    private long lastLine;
    private long journaledLine;

    /** The settings are those for a stream, since a later file is read as one. */
    public FollowedSource(GrowingFile file, TextSource first, ReadSettings live) {
        this.file = file;
        this.rows = first;
        this.schema = first.schema();
        this.live = live;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
        // A job that looks for the rows it has had must learn that they are gone, not wait for them.
        boolean rereading = lastLine < journaledLine;
        file.waitAtEnd(!rereading);
        try {
            while (!rows.next(row)) {
                moveToSuccessor();
            }
            return true;
        } catch (IOException e) {
            if (rereading && rows.input.isCaughtUp()) {
                throw new IOException(
                        live.name() + " ends before line " + journaledLine + ", which the journal has read, so it was"
                                + " truncated or rotated: put it back as it was, or give a new journal folder",
                        e);
            }
            rows.reportSkipped();
            throw e;
        } finally {
            lastLine = rows.position();
        }
    }

    @Override
    public long position() {
        return earlierFiles << LINE_BITS | rows.position();
    }

    @Override
    public String describe(long position) {
        return live.where(position & LINE_MASK);
    }

    /** The file is read again, so that the job can check what it has had. */
    @Override
    public boolean resumeAfter(long position) throws IOException {
        if (position > LINE_MASK) {
            throw new IOException(live.name() + " was rotated while the journal read it, so the rows that the journal"
                    + " has had can't be found again: give a new journal folder");
        }
        journaledLine = position;
        return false;
    }

    @Override
    public void close() throws IOException {
        closed = true;
        file.close();
    }

    private void moveToSuccessor() throws IOException {
        file.close();
        try {
            file = file.successor();
        } catch (IOException e) {
            throw new IOException(
                    "can't read the file that replaced " + live.name() + ": " + FileMessages.reason(e), e);
        }
        if (closed) {
            file.close();
        }
        live.warn(live.name() + " was replaced by another file, which is read from its start");
        rows = rows.continuedIn(new TextInput(file, live), live);
        earlierFiles++;
        journaledLine = 0;
    }
}
