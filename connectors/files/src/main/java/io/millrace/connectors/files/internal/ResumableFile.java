package io.millrace.connectors.files.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * An output file whose bytes depend on its text alone, and not on where a job was flushed or stopped. One thread writes it, and any
 * may force it.
 *
 * <p>So a gzip file is a run of members of one length of text. The text after the last whole one is part of the position.
 *
 * <pre>
 * position  | format: 4 | file's length: 8 | its CRC32C: 4 | the header's CRC32C: 4 | the path's: 4 | text in no member yet |
 * </pre>
 */
final class ResumableFile extends OutputStream {
    private static final int FORMAT = 1;
    private static final int POSITION_BYTES = 24;
    private static final int MEMBER_BYTES = 1 << 18;

    private final RandomAccessFile file;
    private final boolean gzip;
    private final byte[] heading;
    private final int headerCrc;
    private final int pathCrc;
    private final CRC32C crc = new CRC32C();
    private final ByteArrayOutputStream member = new ByteArrayOutputStream();
    private long length;
    private boolean resumed;
    private boolean closed;

    private ResumableFile(Path path, String header) throws IOException {
        this.gzip = FileNames.isGzip(path);
        this.heading = header.getBytes(StandardCharsets.UTF_8);
        this.headerCrc = crcOf(header + gzip);
        this.pathCrc = crcOf(path.toAbsolutePath().normalize().toString());
        this.file = new RandomAccessFile(path.toFile(), "rw");
    }

    /** Cuts the file back to a position, unless it is no longer what that describes. With none, it empties the file. */
    static ResumableFile open(Path path, String header, byte @Nullable [] position) throws IOException {
        boolean existed = Files.exists(path);
        ResumableFile opened = new ResumableFile(path, header);
        try {
            lock(opened.file, path);
            if (position != null && position.length > 0) {
                opened.resume(path, ByteBuffer.wrap(position));
            } else if (position != null && !opened.holdsNoRow()) {
                throw new IOException(
                        "can't write " + path
                                + ": it is not empty, and the journal has no position in it for this sink; if the sink has been renamed, give it its old name, and else name a new file");
            }
            if (opened.file.length() != opened.length) {
                opened.file.setLength(opened.length);
            }
            try (FileChannel folder = FileChannel.open(
                    Objects.requireNonNull(path.toAbsolutePath().getParent()))) {
                folder.force(true);
            }
            return opened;
        } catch (IOException e) {
            opened.file.close();
            if (!existed) {
                Files.delete(path);
            }
            throw e;
        }
    }

    /** Throws if a journaled job is writing this file. */
    static void requireFree(Path path) throws IOException {
        if (Files.isRegularFile(path) && Files.isWritable(path) && Files.isReadable(path)) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                lock(file, path);
            }
        }
    }

    /** The lock lasts until the file is closed. */
    private static void lock(RandomAccessFile file, Path path) throws IOException {
        boolean taken;
        try {
            taken = file.getChannel().tryLock() == null;
        } catch (OverlappingFileLockException inThisJvm) {
            taken = true;
        } catch (IOException noLocksHere) {
            taken = false;
        }
        if (taken) {
            throw new IOException("a running job is writing " + path + ": name another file");
        }
    }

    boolean isResumed() {
        return resumed;
    }

    byte[] position() {
        return ByteBuffer.allocate(POSITION_BYTES + member.size())
                .putInt(FORMAT)
                .putLong(length)
                .putInt((int) crc.getValue())
                .putInt(headerCrc)
                .putInt(pathCrc)
                .put(member.toByteArray())
                .array();
    }

    synchronized void force() throws IOException {
        if (!closed) {
            file.getFD().sync();
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        if (!gzip) {
            append(bytes, offset, count);
            return;
        }
        for (int at = offset; at < offset + count; ) {
            int part = Math.min(offset + count - at, MEMBER_BYTES - member.size());
            member.write(bytes, at, part);
            at += part;
            if (member.size() == MEMBER_BYTES) {
                endMember();
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (file) {
            if (gzip && (member.size() > 0 || length == 0)) {
                endMember();
            }
            force();
            closed = true;
        }
    }

    private void resume(Path path, ByteBuffer position) throws IOException {
        if (position.getInt() != FORMAT) {
            if (holdsNoRow()) {
                return;
            }
            throw new IOException("can't go on with " + path
                    + ": it is not empty, and the job has last written to something else than a file; name a new file");
        }
        long savedLength = position.getLong();
        int savedCrc = position.getInt();
        int savedHeaderCrc = position.getInt();
        if (position.getInt() != pathCrc && holdsNoRow()) {
            return;
        }
        if (savedHeaderCrc != headerCrc) {
            throw new IOException("can't go on with " + path
                    + ": the job has written other columns or another format to it; name a new file");
        }
        byte[] chunk = new byte[MEMBER_BYTES];
        for (int count = 0; count >= 0 && length < savedLength; length += Math.max(0, count)) {
            count = file.read(chunk, 0, (int) Math.min(chunk.length, savedLength - length));
            crc.update(chunk, 0, Math.max(0, count));
        }
        if (length < savedLength || (int) crc.getValue() != savedCrc) {
            throw new IOException(
                    "can't go on with " + path
                            + (file.length() == 0
                                    ? ": it is missing or empty, and should hold the "
                                    : ": it doesn't start with the ")
                            + savedLength
                            + " bytes that the job has written so far; put that file back, or name a new one ('millrace replay' gives the earlier rows again)");
        }
        byte[] text = new byte[position.remaining()];
        position.get(text);
        member.writeBytes(text);
        resumed = true;
    }

    /** A start that died before it was recorded leaves at most the heading. */
    private boolean holdsNoRow() throws IOException {
        if (file.length() != heading.length) {
            return file.length() == 0;
        }
        byte[] content = new byte[heading.length];
        file.readFully(content);
        file.seek(0);
        return Arrays.equals(content, heading);
    }

    private void endMember() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(packed)) {
            member.writeTo(zip);
        }
        member.reset();
        append(packed.toByteArray(), 0, packed.size());
    }

    private void append(byte[] bytes, int offset, int count) throws IOException {
        file.write(bytes, offset, count);
        crc.update(bytes, offset, count);
        length += count;
    }

    private static int crcOf(String text) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(StandardCharsets.UTF_8));
        return (int) crc.getValue();
    }
}
