package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Reads a log's entries from its files while they are being appended. One thread at a time owns it. */
final class LogFollower implements Closeable {
    private final VersionHistory history;
    private final LongSupplier lastSequence;
    private LogReader reader;
    private EntryCursor cursor;
    private long sequence;

    LogFollower(VersionHistory history, LongSupplier lastSequence, LogPosition from) throws IOException {
        this.history = history;
        this.lastSequence = lastSequence;
        this.sequence = from.sequence();
        open(from);
    }

    long lag() {
        return lastSequence.getAsLong() - sequence;
    }

    /** Passes on whole frames, until it has given so many entries. It never reads past the last one, where a frame may be half written. */
    void read(long maxEntries, Consumer<EntryCursor> each) throws IOException {
        long last = sequence + Math.min(maxEntries, lag());
        reader.refresh();
        while (sequence < last || !cursor.endsFrame()) {
            if (!cursor.next()) {
                // A reader knows only the segments that were there when it was made.
                LogPosition place = reader.place();
                cursor.close();
                open(place);
                if (!cursor.next()) {
                    throw new IOException("can't read the journal "
                            + history.folder().path() + " back after sequence " + sequence + ": check the disk");
                }
            }
            sequence = cursor.sequence();
            each.accept(cursor);
        }
    }

    @Override
    public void close() throws IOException {
        cursor.close();
    }

    private void open(LogPosition from) throws IOException {
        reader = new LogReader(history.folder(), from, 0);
        cursor = new EntryCursor(history, reader, Long.MAX_VALUE);
    }
}
