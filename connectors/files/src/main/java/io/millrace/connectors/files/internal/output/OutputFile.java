package io.millrace.connectors.files.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.engine.DurableSink;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * A file that a journaled job is to write, and what it holds, set against the job's position in it. It only reads.
 *
 * @param tag that of the rows' format
 */
public record OutputFile(Path path, String header, String tag) {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final Remedy ANOTHER = Remedy.of("name a new file");

    /**
     * How the file stands against a position.
     *
     * @param from where to go on; empty to begin anew
     * @param crc has had the file's bytes up to there
     */
    public record Standing(Optional<FilePosition> from, CRC32C crc, Optional<DurableSink.Loss> loss) {}

    int layoutCrc() {
        return crcOf(header + tag + FileNames.isGzip(path));
    }

    int pathCrc() {
        return crcOf(path.toAbsolutePath().normalize().toString());
    }

    public void requireWritable() throws IOException {
        Path folder = Objects.requireNonNull(path.toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            throw new IOException("can't write " + path + ": its folder does not exist");
        }
        if (!Files.isWritable(Files.exists(path) ? path : folder)) {
            throw new IOException("can't write " + path + ": permission is denied");
        }
    }

    /** Reads as much of the file as the position covers. */
    public Standing standingAt(byte @Nullable [] position, boolean wasClosedThere) throws IOException {
        FilePosition saved = FilePosition.parse(position).orElse(null);
        if (saved == null || !hasLayoutOf(saved)) {
            return anew(lossOfOtherLayout(saved));
        }
        CRC32C crc = new CRC32C();
        boolean isOwn = saved.pathCrc() == pathCrc();
        if (!isOwn && holdsNoRow(null)) {
            return anew(Optional.empty());
        }
        if (!startsAs(saved, crc)) {
            return anew(lossOfOtherBytes(saved, isOwn));
        }
        boolean hasGrown = wasClosedThere && hasMoreThan(saved);
        return new Standing(
                Optional.of(saved),
                crc,
                hasGrown
                        ? loss(" would lose what has been added to it since the job stopped", false, ANOTHER)
                        : Optional.empty());
    }

    /** For a file that a running job holds, and that therefore is as that job has written it. It is not opened. */
    public Optional<DurableSink.Loss> lossWhileHeld(byte @Nullable [] position) throws IOException {
        FilePosition saved = FilePosition.parse(position)
                .filter(own -> own.pathCrc() == pathCrc())
                .orElse(null);
        boolean isEmpty = size() == 0 && !FileNames.isGzip(path);
        return isEmpty || (saved != null && hasLayoutOf(saved)) ? Optional.empty() : replacement(saved);
    }

    /** The first release's positions have no tag. */
    private boolean hasLayoutOf(FilePosition saved) {
        return saved.layoutCrc() == layoutCrc() || saved.layoutCrc() == crcOf(header + FileNames.isGzip(path));
    }

    private Optional<DurableSink.Loss> lossOfOtherLayout(@Nullable FilePosition saved) throws IOException {
        return holdsNoRow(saved) ? Optional.empty() : replacement(saved);
    }

    private Optional<DurableSink.Loss> replacement(@Nullable FilePosition saved) {
        return loss(
                saved != null && saved.pathCrc() == pathCrc()
                        ? " would be replaced, since the job has written other columns or another format to it"
                        : " is not empty and would be replaced, since the journal has no position in it",
                true,
                ANOTHER);
    }

    private Optional<DurableSink.Loss> lossOfOtherBytes(FilePosition saved, boolean isOwn) throws IOException {
        if (!isOwn) {
            return replacement(saved);
        }
        boolean isEmpty = holdsNoRow(null);
        if (isEmpty && saved.length() <= header.getBytes(UTF_8).length) {
            return Optional.empty();
        }
        return loss(
                (isEmpty
                                ? " would lack its earlier rows, since it is missing or empty, and should hold the "
                                : " would be replaced, since it doesn't start with the ")
                        + saved.length()
                        + " bytes that the job has written so far ('millrace replay' gives those rows again)",
                true,
                Remedy.of("put that file back"),
                ANOTHER);
    }

    private boolean startsAs(FilePosition saved, CRC32C crc) throws IOException {
        if (size() < saved.length()) {
            return false;
        }
        try (InputStream bytes = bytesFrom(0)) {
            byte[] chunk = new byte[CHUNK_BYTES];
            for (long left = saved.length(); left > 0; left -= chunk.length) {
                crc.update(chunk, 0, bytes.readNBytes(chunk, 0, (int) Math.min(chunk.length, left)));
            }
        }
        return (int) crc.getValue() == saved.crc();
    }

    private boolean hasMoreThan(FilePosition saved) throws IOException {
        byte[] own = saved.textBytes();
        return size() > saved.length()
                && !textFrom(saved.length(), own.length + 1).equals(Optional.of(saved.text()));
    }

    /** Whether it has at most this header, as a start that died leaves it, or the one that the job wrote before. */
    private boolean holdsNoRow(@Nullable FilePosition saved) throws IOException {
        String text = textFrom(0, Math.max(CHUNK_BYTES, header.getBytes(UTF_8).length + 1))
                .map(bytes -> UTF_8.decode(bytes).toString())
                .orElse(null);
        return text != null
                && (text.isEmpty()
                        || text.equals(header)
                        || (saved != null && saved.layoutCrc() == crcOf(text + FileNames.isGzip(path))));
    }

    /** Empty if it should be gzip data, and is not. */
    private Optional<ByteBuffer> textFrom(long offset, int maxBytes) throws IOException {
        boolean unzips = FileNames.isGzip(path) && size() > offset;
        try (InputStream bytes = bytesFrom(offset);
                InputStream text = unzips ? new GZIPInputStream(bytes) : bytes) {
            return Optional.of(ByteBuffer.wrap(text.readNBytes(maxBytes)));
        } catch (ZipException | EOFException damaged) {
            return Optional.empty();
        }
    }

    private InputStream bytesFrom(long offset) throws IOException {
        if (size() == 0) {
            return InputStream.nullInputStream();
        }
        InputStream bytes = Files.newInputStream(path);
        bytes.skipNBytes(offset);
        return bytes;
    }

    private long size() throws IOException {
        return Files.exists(path) ? Files.size(path) : 0;
    }

    private Optional<DurableSink.Loss> loss(String words, boolean isTotal, Remedy... remedies) {
        return Optional.of(new DurableSink.Loss(Diagnostic.of(Diagnostic.Code.IO, path + words, remedies), isTotal));
    }

    private static Standing anew(Optional<DurableSink.Loss> loss) {
        return new Standing(Optional.empty(), new CRC32C(), loss);
    }

    private static int crcOf(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(UTF_8));
        return (int) crc.getValue();
    }
}
