package io.millrace.connectors.files.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.files.internal.output.ResumableFile;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.BufferedSink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Gathers rows as text and writes them in batches that end between rows. */
public final class TextSink implements Sink, BufferedSink {
    public static final int BATCH_CHARS = 1 << 15;

    private final String name;
    private final Target target;
    private final RowFormatter.Factory formatters;
    private final StringBuilder text = new StringBuilder();
    private @Nullable OutputStream stream;
    private @Nullable RowFormatter formatter;
    private long waitingRows;
    private long lostRows;

    /** Opens the stream that the sink writes to and closes. */
    @FunctionalInterface
    public interface Target {
        OutputStream open() throws IOException;
    }

    public TextSink(String name, Target target, RowFormatter.Factory formatters) {
        this.name = name;
        this.target = target;
        this.formatters = formatters;
    }

    @Override
    public void open(Schema schema) throws IOException {
        if (stream != null) {
            throw new IllegalStateException("the sink for " + name + " is open already: give each stream its own");
        }
        try {
            stream = target.open();
        } catch (IOException e) {
            throw failure(e);
        }
        formatter = formatters.start(schema, text);
    }

    @Override
    public void accept(Row row) throws IOException {
        if (formatter == null) {
            throw new IllegalStateException("the sink for " + name + " is not open: call open() first");
        }
        int wholeChars = text.length();
        try {
            formatter.append(row);
            wholeChars = text.length();
        } finally {
            text.setLength(wholeChars);
        }
        if (wholeChars >= BATCH_CHARS) {
            flush();
        }
        waitingRows += text.isEmpty() && !isHeldBack(stream) ? 0 : 1;
    }

    @Override
    public void flush() throws IOException {
        if (stream == null || text.isEmpty()) {
            return;
        }
        byte[] batch = text.toString().getBytes(UTF_8);
        // Cleared first, so that a batch that failed halfway is not written again on closing.
        text.setLength(0);
        try {
            stream.write(batch);
            stream.flush();
            waitingRows = isHeldBack(stream) ? waitingRows : 0;
        } catch (IOException e) {
            loseWaitingRows();
            throw failure(e);
        }
    }

    @Override
    public void close() throws IOException {
        try (Closeable closing = this::closeStream) {
            flush();
        }
    }

    @Override
    public long takeLostRows() {
        long rows = lostRows;
        lostRows = 0;
        return rows;
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    /** Replaces the header. Call it straight after opening a target that is not empty. */
    void startWith(String start) {
        text.setLength(0);
        text.append(start);
    }

    private void closeStream() throws IOException {
        OutputStream closing = stream;
        try (closing) {
            stream = null;
            formatter = null;
        } catch (IOException e) {
            if (isHeldBack(closing)) {
                loseWaitingRows();
            }
            throw failure(e);
        }
    }

    private void loseWaitingRows() {
        lostRows += waitingRows;
        waitingRows = 0;
    }

    private static boolean isHeldBack(@Nullable OutputStream stream) {
        return stream instanceof ResumableFile file && file.holdsText();
    }

    private IOException failure(IOException cause) {
        return new IOException("can't write " + name + ": " + FileMessages.reason(cause), cause);
    }
}
