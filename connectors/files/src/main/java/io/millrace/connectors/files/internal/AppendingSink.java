package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.internal.output.StreamedFile;
import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.BufferedSink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A {@link TextSink} at the end of a file. A gzip file gets one more member. */
final class AppendingSink implements Sink, BufferedSink {
    private final Path path;
    private final @Nullable FileFormat format;
    private final RowFormatter.Factory formatters;
    private final TextSink text;
    private final StringBuilder header = new StringBuilder();
    private FileTail ending = FileTail.EMPTY;

    AppendingSink(Path path, @Nullable FileFormat format, RowFormatter.Factory formatters) {
        this.path = path;
        this.format = format;
        this.formatters = formatters;
        this.text = new TextSink(path.toString(), this::openEnd, formatters);
    }

    @Override
    public void open(Schema schema) throws IOException {
        header.setLength(0);
        formatters.start(schema, header);
        text.open(schema);
        text.startWith((ending.isMidLine() ? "\n" : "") + (ending.hasHeader() ? "" : header));
    }

    @Override
    public void accept(Row row) throws IOException {
        text.accept(row);
    }

    @Override
    public void flush() throws IOException {
        text.flush();
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    @Override
    public long takeLostRows() {
        return text.takeLostRows();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    private OutputStream openEnd() throws IOException {
        ending = FileTail.of(path, format, header.toString());
        return new StreamedFile(path, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
