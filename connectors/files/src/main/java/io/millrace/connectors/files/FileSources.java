package io.millrace.connectors.files;

import io.millrace.connectors.files.internal.FollowedSource;
import io.millrace.connectors.files.internal.GrowingFile;
import io.millrace.connectors.files.internal.LineSource;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.StoredFile;
import io.millrace.connectors.files.internal.TextInput;
import io.millrace.connectors.files.internal.TextSource;
import io.millrace.connectors.files.internal.csv.CsvSource;
import io.millrace.connectors.files.internal.json.JsonRecords;
import io.millrace.connectors.files.internal.json.JsonSource;
import io.millrace.connectors.files.internal.json.PrefixedJson;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.connectors.files.internal.text.ZipArchives;
import io.millrace.engine.Source;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens CSV, JSON and logs as a {@link Source}: plain, gzipped or alone in a zip archive. Opening reads the sample that gives the schema. One thread at
 * a time reads a source.
 */
public final class FileSources {
    private FileSources() {}

    /**
     * Opens a file, and takes types from its first 10,000 rows. A named pipe is read as by {@link #openPipe}. With
     * {@link ReadOptions#follow}, an interrupt or {@code close()} from another thread makes a waiting read throw.
     *
     * @throws IOException if the file can't be read or is ambiguous; the message is fit to show to a user
     */
    public static Source open(Path path, ReadOptions options) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException("can't read " + path + ": it is a folder; name a file in it");
        }
        boolean regular = Files.isRegularFile(path);
        Optional<String> member = regular ? memberOf(path) : Optional.empty();
        // Only the extension of a member's name matters, and the rest may be no valid path.
        Path named =
                member.map(name -> Path.of(name.replaceAll("[^\\w.]", "_"))).orElse(path);
        FileFormat given = options.givenFormat();
        FileFormat format = given != null ? given : FileFormat.of(named).orElse(null);
        ReadOptions.Decoder decoder = options.decoder();
        if (regular && decoder != null) {
            return new StoredFile(
                    path,
                    own -> open(ZipArchives.contentOf(decoder.decode(bytesOf(path, false))), format, own),
                    options.settings(path.toString(), false, FileNames.isTsv(named)));
        }
        if (regular && options.follows()) {
            if (member.isPresent()) {
                throw new IOException("can't follow " + path + ": a zip archive doesn't grow; read it to its end");
            }
            return follow(path, format, options);
        }
        ReadSettings settings = options.settings(path.toString(), false, FileNames.isTsv(named));
        if (regular && options.takesWholeRowsOnly() && !FileNames.isGzip(path) && member.isEmpty()) {
            return new StoredFile(path, own -> openWholeRows(path, format, own), settings);
        }
        return regular
                ? new StoredFile(path, own -> open(bytesOf(path, true), format, own), settings)
                : openPipe(bytesOf(path, false), path.toString(), format, FileNames.isTsv(named), options);
    }

    /**
     * Opens a stream that may be a file which is piped in, such as {@link System#in}. It is read as a {@linkplain #open(InputStream, String,
     * ReadOptions) live stream}, but its numbers are exact, with room for 18 places. How fast its bytes come changes nothing.
     *
     * @throws IOException if the stream can't be read or is ambiguous; the message is fit to show to a user
     */
    public static Source openPipe(InputStream stream, String name, ReadOptions options) throws IOException {
        return openPipe(stream, name, options.givenFormat(), false, options);
    }

    /**
     * Opens a live stream. It waits for the first row, which gives the types, and hands each row on as soon as its line
     * is complete. The source closes the stream.
     *
     * @param name what messages call the stream
     * @throws IOException if the stream can't be read or is ambiguous; the message is fit to show to a user
     */
    public static Source open(InputStream stream, String name, ReadOptions options) throws IOException {
        return openLive(stream, options.givenFormat(), options.settings(name, true, false))
                .followed(options.follows());
    }

    private static Source openPipe(
            InputStream stream, String name, @Nullable FileFormat format, boolean isTsv, ReadOptions options)
            throws IOException {
        return openLive(stream, format, options.piped().settings(name, true, isTsv))
                .followed(options.follows());
    }

    private static Source follow(Path path, @Nullable FileFormat format, ReadOptions options) throws IOException {
        if (FileNames.isGzip(path)) {
            throw new DiagnosedIOException(GrowingFile.NO_GZIP.prefixed("can't read " + path + ": "), null);
        }
        return FollowedSource.open(path, () -> {
            awaitFirstRow(path, format, options);
            GrowingFile file = openGrowing(path, false);
            return new FollowedSource.Sampled(open(file, format, settings(path, false, options)), file);
        });
    }

    /** Reading the file as a stream waits until there is a row to sample. */
    private static void awaitFirstRow(Path path, @Nullable FileFormat format, ReadOptions options) throws IOException {
        ReadSettings quiet = settings(path, true, options.onWarning(warning -> {}));
        GrowingFile file;
        do {
            file = openGrowing(path, true);
            try {
                open(file, format, quiet).close();
            } catch (IOException e) {
                // The whole sample may settle what one row can't, and fails again for any other cause.
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        } while (file.wasSuperseded());
    }

    private static TextSource openWholeRows(Path path, @Nullable FileFormat format, ReadSettings settings)
            throws IOException {
        try {
            return open(openGrowing(path, false), format, settings);
        } catch (IOException e) {
            // It has too few bytes even to show its encoding.
            if (e.getCause() instanceof GrowingFile.CaughtUp) {
                return open(InputStream.nullInputStream(), format, settings);
            }
            throw e;
        }
    }

    private static TextSource openLive(InputStream stream, @Nullable FileFormat format, ReadSettings settings)
            throws IOException {
        InputStream content;
        try {
            content = ZipArchives.contentOf(stream);
        } catch (IOException e) {
            try (stream) {
                throw unreadable(settings.name(), e);
            }
        }
        return open(content, format, settings);
    }

    private static Optional<String> memberOf(Path path) throws IOException {
        try {
            return ZipArchives.memberOf(path);
        } catch (IOException e) {
            throw unreadable(path.toString(), e);
        }
    }

    private static InputStream bytesOf(Path path, boolean regular) throws IOException {
        try {
            return regular ? ZipArchives.contentOf(path) : Files.newInputStream(path);
        } catch (IOException e) {
            throw unreadable(path.toString(), e);
        }
    }

    private static GrowingFile openGrowing(Path path, boolean waits) throws IOException {
        try {
            return new GrowingFile(path, waits);
        } catch (IOException e) {
            throw unreadable(path.toString(), e);
        }
    }

    private static ReadSettings settings(Path path, boolean live, ReadOptions options) {
        return options.settings(path.toString(), live, FileNames.isTsv(path));
    }

    private static IOException unreadable(String path, IOException cause) {
        if (cause instanceof DiagnosedIOException own) {
            return new DiagnosedIOException(own.diagnostic().prefixed("can't read " + path + ": "), own);
        }
        String reason = cause instanceof NoSuchFileException ? "there is no such file" : FileMessages.reason(cause);
        return new IOException("can't read " + path + ": " + reason, cause);
    }

    private static TextSource open(InputStream bytes, @Nullable FileFormat format, ReadSettings settings)
            throws IOException {
        try {
            TextInput input = new TextInput(bytes, settings);
            if (format == null || format == FileFormat.JSONL) {
                PrefixedJson.refuseIfSuch(input, settings);
            }
            return switch (format != null
                    ? format
                    : JsonRecords.startsAsJson(input) ? FileFormat.JSONL : FileFormat.CSV) {
                case CSV -> CsvSource.open(input, settings);
                case JSONL -> JsonSource.open(input, settings, false);
                case PREFIXED_JSONL -> JsonSource.open(input, settings, true);
                case LINES -> LineSource.open(input, settings);
            };
        } catch (IOException | RuntimeException e) {
            try (bytes) {
                throw e;
            }
        }
    }
}
