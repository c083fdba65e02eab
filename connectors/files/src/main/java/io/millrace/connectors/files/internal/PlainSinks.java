package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.Sink;
import java.io.OutputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The sinks that a shell's habits call for: lines of plain text, and adding to a file. Each serves one stream. */
public final class PlainSinks {
    private PlainSinks() {}

    /** Creates or replaces a file, as {@link FileSinks} does. */
    public static Sink text(Path path) {
        return new FileSink(path, PlainFormatter::new);
    }

    /** The stream is flushed but never closed. */
    public static Sink text(OutputStream out) {
        return new TextSink("the output", () -> new BorrowedStream(out), PlainFormatter::new);
    }

    /** Adds to a file, in plain text if there is no format. It can't go back, so a journaled job writes each row at least once. */
    public static Sink appending(Path path, @Nullable FileFormat format, WriteOptions options) {
        FileSink replacing = (FileSink) (format == null ? text(path) : FileSinks.to(path, format, options));
        return new AppendingSink(path, format, replacing.formatters());
    }
}
