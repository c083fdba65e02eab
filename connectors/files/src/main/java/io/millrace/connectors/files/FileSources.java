package io.millrace.connectors.files;

import io.millrace.connectors.files.internal.FileNames;
import io.millrace.connectors.files.internal.Messages;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.csv.CsvSource;
import io.millrace.connectors.files.internal.json.JsonRecords;
import io.millrace.connectors.files.internal.json.JsonSource;
import io.millrace.engine.Source;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Opens CSV and JSON as a {@link Source}, gzipped or not. Opening reads the sample that gives the schema. One thread at
 * a time reads a source.
 */
public final class FileSources {
    private FileSources() {}

    /**
     * Opens a file, and takes types from its first 10,000 rows. A named pipe is read as a live stream.
     *
     * @throws IOException if the file can't be read or is ambiguous; the message is fit to show to a user
     */
    public static Source open(Path path, ReadOptions options) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException("can't read " + path + ": it is a folder; name a file in it");
        }
        InputStream bytes;
        try {
            bytes = Files.newInputStream(path);
        } catch (NoSuchFileException e) {
            throw new IOException("can't read " + path + ": there is no such file", e);
        } catch (IOException e) {
            throw new IOException("can't read " + path + ": " + Messages.reason(e), e);
        }
        FileFormat given = options.givenFormat();
        return open(
                bytes,
                given != null ? given : FileFormat.of(path).orElse(null),
                options.settings(path.toString(), !Files.isRegularFile(path), FileNames.isTsv(path)));
    }

    /**
     * Opens a live stream. It waits for the first row, which gives the types, and hands each row on as soon as its line
     * is complete. The source closes the stream.
     *
     * @param name what messages call the stream
     * @throws IOException if the stream can't be read or is ambiguous; the message is fit to show to a user
     */
    public static Source open(InputStream stream, String name, ReadOptions options) throws IOException {
        return open(stream, options.givenFormat(), options.settings(name, true, false));
    }

    private static Source open(InputStream bytes, @Nullable FileFormat format, ReadSettings settings)
            throws IOException {
        try {
            TextInput input = new TextInput(bytes, settings);
            boolean json = format == null ? JsonRecords.startsAsJson(input) : format == FileFormat.JSONL;
            return json ? JsonSource.open(input, settings) : CsvSource.open(input, settings);
        } catch (IOException | RuntimeException e) {
            try (bytes) {
                throw e;
            }
        }
    }
}
