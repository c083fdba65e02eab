package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.output.OutputFile;
import io.millrace.connectors.files.internal.output.OwnerOnly;
import io.millrace.connectors.files.internal.output.ResumableFile;
import io.millrace.connectors.files.internal.output.StreamedFile;
import io.millrace.connectors.files.internal.text.RowFormatter;
import io.millrace.engine.DurableSink;
import io.millrace.engine.internal.graph.BufferedSink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link TextSink} on a file, which a journaled job can take back to a position. */
public final class FileSink implements DurableSink, BufferedSink {
    private final Path path;
    private final RowFormatter.Factory formatters;
    private final TextSink text;
    private volatile @Nullable ResumableFile file;
    private volatile boolean isPrivate;

    public FileSink(Path path, RowFormatter.Factory formatters) {
        this.path = path;
        this.formatters = formatters;
        this.text = new TextSink(
                path.toString(),
                () -> {
                    ResumableFile resumed = file;
                    return resumed != null ? resumed : new StreamedFile(path);
                },
                formatters);
    }

    @Override
    public void keepPrivate() {
        isPrivate = true;
    }

    @Override
    public void open(Schema schema) throws IOException {
        restrict();
        file = null;
        text.open(schema);
    }

    @Override
    public Optional<Loss> lossAt(Schema schema, byte @Nullable [] position, boolean wasClosedThere) throws IOException {
        if (isStream()) {
            return Optional.empty();
        }
        OutputFile target = target(schema);
        target.requireWritable();
        return ResumableFile.isHeld(path)
                ? target.lossWhileHeld(position)
                : target.standingAt(position, wasClosedThere).loss();
    }

    /** A pipe or a device can't go back, and gets each row at least once. */
    @Override
    public void openAt(Schema schema, byte @Nullable [] position) throws IOException {
        if (isStream()) {
            open(schema);
            return;
        }
        restrict();
        ResumableFile opened = ResumableFile.open(target(schema), position);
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
    public long takeLostRows() {
        return text.takeLostRows();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    RowFormatter.Factory formatters() {
        return formatters;
    }

    private OutputFile target(Schema schema) {
        StringBuilder header = new StringBuilder();
        String tag = formatters.start(schema, header).tag();
        return new OutputFile(path, header.toString(), tag);
    }

    private void restrict() throws IOException {
        if (isPrivate && !isStream()) {
            OwnerOnly.make(path);
        }
    }

    private boolean isStream() {
        return Files.exists(path)
                && (!Files.isRegularFile(path)
                        || path.toAbsolutePath().startsWith("/dev/fd")
                        || path.toAbsolutePath().toString().startsWith("/dev/std"));
    }
}
