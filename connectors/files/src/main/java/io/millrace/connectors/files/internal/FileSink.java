package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.engine.DurableSink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** A {@link TextSink} on a file, which a journaled job can take back to a position. */
public final class FileSink implements DurableSink {
    private final Path path;
    private final RowFormatter.Factory formatters;
    private final TextSink text;
    private volatile @Nullable ResumableFile file;

    public FileSink(Path path, RowFormatter.Factory formatters) {
        this.path = path;
        this.formatters = formatters;
        this.text = new TextSink(
                path.toString(),
                () -> {
                    ResumableFile resumed = file;
                    return resumed != null ? resumed : streamTo(path);
                },
                formatters);
    }

    @Override
    public void open(Schema schema) throws IOException {
        file = null;
        text.open(schema);
    }

    /** A pipe or a device can't go back, and gets each row at least once. */
    @Override
    public void openAt(Schema schema, byte @Nullable [] position) throws IOException {
        if (Files.exists(path)
                && (!Files.isRegularFile(path)
                        || path.toAbsolutePath().startsWith("/dev/fd")
                        || path.toAbsolutePath().toString().startsWith("/dev/std"))) {
            open(schema);
            return;
        }
        StringBuilder header = new StringBuilder();
        formatters.start(schema, header);
        ResumableFile opened = ResumableFile.open(path, header.toString(), position);
        file = opened;
        text.open(schema);
        if (opened.isResumed()) {
            text.startWith("");
        }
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
    public byte[] position() throws IOException {
        text.flush();
        ResumableFile opened = file;
        return opened == null ? new byte[0] : opened.position();
    }

    @Override
    public void force() throws IOException {
        ResumableFile opened = file;
        if (opened != null) {
            opened.force();
        }
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    RowFormatter.Factory formatters() {
        return formatters;
    }

    static OutputStream streamTo(Path path, OpenOption... options) throws IOException {
        ResumableFile.requireFree(path);
        OutputStream plain = Files.newOutputStream(path, options);
        try {
            return FileNames.isGzip(path) ? new GZIPOutputStream(plain, TextSink.BATCH_CHARS, true) : plain;
        } catch (IOException e) {
            try (plain) {
                throw e;
            }
        }
    }
}
