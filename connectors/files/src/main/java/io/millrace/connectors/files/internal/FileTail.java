package io.millrace.connectors.files.internal;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.row.internal.RowText;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** How a file stands that rows are to be added to. */
record FileTail(boolean hasHeader, boolean isMidLine) {
    static final FileTail EMPTY = new FileTail(false, false);

    private static final int MAX_SHOWN_CHARS = 300;

    /** Throws if rows of this format, under this header, would spoil the file. A pipe or a device counts as empty. */
    static FileTail of(Path path, @Nullable FileFormat format, String header) throws IOException {
        if (!Files.isRegularFile(path) || Files.size(path) == 0) {
            return EMPTY;
        }
        int last = lastByte(path);
        try (InputStream bytes = Files.newInputStream(path);
                TextDecoder decoded = TextDecoder.open(bytes, StandardCharsets.UTF_8);
                Reader text = new BufferedReader(decoded)) {
            if (!decoded.charset().equals(StandardCharsets.UTF_8)) {
                throw new IOException(
                        "it is in UTF-16, and rows are written in UTF-8; convert it, or name another file");
            }
            if (format == FileFormat.JSONL && startsAsArray(text)) {
                throw new IOException("it holds a JSON array, which no line can follow; name another file");
            }
            return new FileTail(
                    format == FileFormat.CSV && hasHeader(text, header, FileNames.isTsv(path) ? '\t' : ','),
                    last >= 0 && last != '\n');
        }
    }

    /** -1 if there is none. Reading all of a gzip file also shows whether its last member is whole, or else a further one would be lost. */
    private static int lastByte(Path path) throws IOException {
        try (InputStream bytes = Files.newInputStream(path)) {
            if (!FileNames.isGzip(path)) {
                int first = bytes.read();
                if (first == TextDecoder.GZIP_FIRST_BYTE) {
                    throw new IOException("it is compressed; give it a name that ends in .gz");
                }
                bytes.skipNBytes(Math.max(0, Files.size(path) - 2));
                int last = bytes.read();
                return last < 0 ? first : last;
            }
            try (InputStream text = new GZIPInputStream(bytes, TextSink.BATCH_CHARS)) {
                int last = -1;
                byte[] chunk = new byte[TextSink.BATCH_CHARS];
                for (int count = text.read(chunk); count > 0; count = text.read(chunk)) {
                    last = chunk[count - 1] & 0xFF;
                }
                return last;
            } catch (ZipException | EOFException e) {
                throw new IOException("it is no whole gzip file; fix it, or name another file", e);
            }
        }
    }

    private static boolean startsAsArray(Reader text) throws IOException {
        int first = text.read();
        while (Character.isWhitespace(first)) {
            first = text.read();
        }
        return first == '[';
    }

    /** Letter case counts only where it tells columns apart. */
    private static boolean hasHeader(Reader text, String header, char delimiter) throws IOException {
        List<String> own = firstRecord(new StringReader(header), delimiter);
        List<String> found = firstRecord(text, delimiter);
        List<String> folded = fold(own);
        if (found.isEmpty()
                || found.equals(own)
                || (fold(found).equals(folded) && folded.stream().distinct().count() == own.size())) {
            return !found.isEmpty();
        }
        throw new IOException("its header is " + describe(found, delimiter) + ", and the rows' is "
                + describe(own, delimiter) + "; select the same columns in that order, or name another file");
    }

    private static List<String> firstRecord(Reader text, char delimiter) throws IOException {
        try {
            return CsvReader.builder().fieldSeparator(delimiter).ofCsvRecord(text).stream()
                    .map(CsvRecord::getFields)
                    .map(cells -> cells.stream().map(String::strip).toList())
                    .filter(cells -> !cells.equals(List.of("")))
                    .findFirst()
                    .orElse(List.of());
        } catch (CsvParseException | UncheckedIOException e) {
            throw new IOException("its first line is no CSV header; name another file", e);
        }
    }

    private static List<String> fold(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }

    private static String describe(List<String> names, char delimiter) {
        return "'"
                + FileMessages.printable(
                        RowText.shorten(String.join(String.valueOf(delimiter), names), MAX_SHOWN_CHARS))
                + "'";
    }
}
