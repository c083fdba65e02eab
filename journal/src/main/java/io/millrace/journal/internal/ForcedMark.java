package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.agrona.IoUtil;

/**
 * The last sequence that is known to be on disk. What is missing up to it is damage, and what is missing after it a torn tail. Its
 * two slots are written in turn, so that one is always whole.
 *
 * <pre>
 * | header | sequence: 8 | CRC32C: 4 | 0: 4 | sequence: 8 | CRC32C: 4 | 0: 4 |
 * </pre>
 */
public final class ForcedMark implements AutoCloseable {
    /** With no mark, only the very end of the log can be a torn tail. */
    public static final long NONE = -1;

    private static final int SLOT_BYTES = 16;
    private static final int BYTES = FileHeader.BYTES + 2 * SLOT_BYTES;

    private final MappedByteBuffer bytes;
    private final byte[] slotBytes = new byte[SLOT_BYTES];
    private final ByteBuffer slot = ByteBuffer.wrap(slotBytes).order(ByteOrder.LITTLE_ENDIAN);
    private final CRC32C crc = new CRC32C();
    private int nextSlot;
    private volatile long sequence;
    private long savedSequence;

    private ForcedMark(MappedByteBuffer bytes, long sequence) {
        this.bytes = bytes;
        this.sequence = sequence;
        this.savedSequence = sequence;
    }

    /** {@link #NONE} if there is no mark. */
    public static long read(JournalFolder folder) throws IOException {
        Path file = folder.forcedFile();
        byte[] content;
        try (InputStream in = Files.newInputStream(file)) {
            content = in.readNBytes(BYTES);
        } catch (NoSuchFileException none) {
            return NONE;
        }
        ByteBuffer slots = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
        try {
            FileHeader.parse(content, FileHeader.Kind.FORCED, file).requireJournal(folder.id(), file);
            return IntStream.of(FileHeader.BYTES, FileHeader.BYTES + SLOT_BYTES)
                    .filter(at -> content.length == BYTES
                            && slots.getInt(at + Long.BYTES) == FileHeader.crc(content, at, Long.BYTES))
                    .mapToLong(slots::getLong)
                    .max()
                    .orElseThrow(() -> new DamageException(file + " is damaged: its checksums are wrong"));
        } catch (DamageException e) {
            throw new DamageException(
                    e.getMessage() + ". It only tells damage to the log from a torn tail: delete it to go on without");
        }
    }

    /** Opens the mark for the writer, at a sequence that it has just forced. */
    static ForcedMark open(JournalFolder folder, long sequence) throws IOException {
        Path file = folder.forcedFile();
        if (!Files.exists(file) || read(folder) != sequence) {
            byte[] value = FileHeader.allocate(SLOT_BYTES).putLong(sequence).array();
            ByteBuffer.wrap(value)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(Long.BYTES, FileHeader.crc(value, 0, Long.BYTES));
            Path unfinished = file.resolveSibling(file.getFileName() + PrivateFiles.UNFINISHED);
            try (FileChannel fresh = PrivateFiles.open(unfinished)) {
                PrivateFiles.write(
                        fresh,
                        FileHeader.allocate(BYTES)
                                .put(new FileHeader(FileHeader.Kind.FORCED, folder.id(), LogPosition.START).toBytes())
                                .put(value)
                                .put(value)
                                .flip(),
                        0);
                fresh.force(true);
            }
            Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
            PrivateFiles.force(folder.path());
        }
        try (FileChannel channel = PrivateFiles.open(file)) {
            return new ForcedMark(channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES), sequence);
        }
    }

    /** Any thread may ask. */
    long sequence() {
        return sequence;
    }

    /** One thread at a time calls it. It allocates nothing. */
    void raiseTo(long forcedSequence) {
        if (forcedSequence > sequence) {
            writeSlot(forcedSequence);
            sequence = forcedSequence;
        }
    }

    /** Forces the mark itself. Until then a power loss leaves an older one, which is still true. */
    void save() {
        long now = sequence;
        if (now != savedSequence) {
            bytes.force();
            savedSequence = now;
        }
    }

    @Override
    public void close() {
        try {
            writeSlot(sequence);
            save();
        } finally {
            IoUtil.unmap(bytes);
        }
    }

    private void writeSlot(long value) {
        slot.putLong(0, value);
        crc.reset();
        crc.update(slotBytes, 0, Long.BYTES);
        slot.putInt(Long.BYTES, (int) crc.getValue());
        bytes.put(FileHeader.BYTES + nextSlot * SLOT_BYTES, slotBytes);
        nextSlot = 1 - nextSlot;
    }
}
