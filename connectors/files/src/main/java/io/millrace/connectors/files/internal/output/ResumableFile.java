package io.millrace.connectors.files.internal.output;

import io.millrace.connectors.files.internal.text.FileNames;
import io.millrace.row.diagnostic.DiagnosedIOException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * An output file whose bytes depend on its text alone, and not on where a job was flushed or stopped. It takes whole rows, and ends with one
 * even after a write has failed. One thread writes it, and any may force it.
 *
 * <p>So a gzip file is a run of members of one length of text. The text after the last whole one is part of the position. A short member
 * completes the rows that the last whole one began, until the next takes its place.
 */
public final class ResumableFile extends OutputStream {
    private static final int MEMBER_BYTES = 1 << 18;
    private static final byte[] NOTHING = {};

    /** Closing any handle of a file drops all the process's locks on it, so nothing else in this JVM may open these. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final RandomAccessFile file;
    private final Path realPath;
    private final boolean gzip;
    private final boolean resumed;
    private final int layoutCrc;
    private final int pathCrc;
    private final CRC32C crc;
    private final ByteArrayOutputStream member = new ByteArrayOutputStream();
    private long length;
    private byte[] shortMember = NOTHING;
    private boolean holdsText;
    private boolean broken;
    private boolean closed;

    private ResumableFile(OutputFile target, OutputFile.Standing standing, RandomAccessFile file) throws IOException {
        this.file = file;
        this.realPath = target.path().toRealPath();
        this.gzip = FileNames.isGzip(target.path());
        this.resumed = standing.from().isPresent();
        this.layoutCrc = standing.from().map(FilePosition::layoutCrc).orElse(target.layoutCrc());
        this.pathCrc = target.pathCrc();
        this.crc = standing.crc();
        this.length = standing.from().map(FilePosition::length).orElse(0L);
        member.writeBytes(standing.from().map(FilePosition::textBytes).orElse(NOTHING));
    }

    /** Cuts the file back to a position, unless it is no longer what that describes. With none, it empties the file. */
    public static ResumableFile open(OutputFile target, byte @Nullable [] position) throws IOException {
        Path path = target.path();
        requireFree(path);
        OutputFile.Standing standing = target.standingAt(position, false);
        if (position != null && standing.loss().isPresent()) {
            throw new DiagnosedIOException(standing.loss().get().reason(), null);
        }
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        try {
            lock(file, path);
            ResumableFile opened = new ResumableFile(target, standing, file);
            opened.cutBack();
            try (FileChannel folder = FileChannel.open(
                    Objects.requireNonNull(path.toAbsolutePath().getParent()))) {
                folder.force(true);
            }
            HELD.add(opened.realPath);
            return opened;
        } catch (IOException e) {
            try (file) {
                throw e;
            }
        }
    }

    /** Whether a journaled job of this JVM is writing the file. */
    public static boolean isHeld(Path path) throws IOException {
        return Files.isRegularFile(path) && HELD.contains(path.toRealPath());
    }

    /** Throws if a journaled job is writing this file. */
    static void requireFree(Path path) throws IOException {
        if (isHeld(path)) {
            throw taken(path);
        }
        if (Files.isRegularFile(path) && Files.isWritable(path) && Files.isReadable(path)) {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                lock(file, path);
            }
        }
    }

    public boolean isResumed() {
        return resumed;
    }

    /** Whether some of the text that it has taken is not in the file yet. */
    public boolean holdsText() {
        return holdsText;
    }

    public byte[] position() {
        return new FilePosition(length, (int) crc.getValue(), layoutCrc, pathCrc, ByteBuffer.wrap(member.toByteArray()))
                .toBytes();
    }

    public synchronized void force() throws IOException {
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
            put(bytes, offset, count, NOTHING);
            return;
        }
        member.write(bytes, offset, count);
        holdsText = true;
        if (member.size() >= MEMBER_BYTES) {
            putMembers();
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (file) {
            if (gzip && !broken) {
                put(NOTHING, 0, 0, member.size() > 0 || length == 0 ? packed(member.toByteArray()) : NOTHING);
                holdsText = false;
            }
            force();
            closed = true;
        } finally {
            HELD.remove(realPath);
        }
    }

    /** The lock lasts until the file is closed. */
    private static void lock(RandomAccessFile file, Path path) throws IOException {
        boolean isTaken;
        try {
            isTaken = file.getChannel().tryLock() == null;
        } catch (OverlappingFileLockException inThisJvm) {
            isTaken = true;
        } catch (IOException noLocksHere) {
            isTaken = false;
        }
        if (isTaken) {
            throw taken(path);
        }
    }

    private static IOException taken(Path path) {
        return new IOException("a running job is writing " + path + ": name another file");
    }

    private void cutBack() throws IOException {
        shortMember = member.size() == 0 ? NOTHING : packed(member.toByteArray());
        endWith(shortMember);
    }

    private void putMembers() throws IOException {
        byte[] text = member.toByteArray();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        int at = 0;
        for (; text.length - at >= MEMBER_BYTES; at += MEMBER_BYTES) {
            whole.writeBytes(packed(Arrays.copyOfRange(text, at, at + MEMBER_BYTES)));
        }
        byte[] rest = Arrays.copyOfRange(text, at, text.length);
        put(whole.toByteArray(), 0, whole.size(), rest.length == 0 ? NOTHING : packed(rest));
        member.reset();
        member.writeBytes(rest);
        holdsText = false;
    }

    /** Adds bytes for good, and a short member after them. If that fails, the old end goes back into the room that it had. */
    private void put(byte[] bytes, int offset, int count, byte[] newShortMember) throws IOException {
        try {
            file.write(bytes, offset, count);
            if (gzip) {
                file.write(newShortMember);
                file.setLength(length + count + newShortMember.length);
                file.seek(length + count);
            }
        } catch (IOException failure) {
            broken = true;
            try {
                endWith(shortMember);
            } catch (IOException again) {
                failure.addSuppressed(again);
            }
            throw failure;
        }
        crc.update(bytes, offset, count);
        length += count;
        shortMember = newShortMember;
    }

    private void endWith(byte[] end) throws IOException {
        file.seek(length);
        file.write(end);
        if (file.length() != length + end.length) {
            file.setLength(length + end.length);
        }
        file.seek(length);
    }

    private static byte[] packed(byte[] text) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(packed)) {
            zip.write(text);
        }
        return packed.toByteArray();
    }
}
