package io.millrace.journal.internal;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Walks one segment's documents with plain reads. Chronicle's own tailer trusts the file that it maps, so damage can make it wait,
 * crash or skip. A document is a little-endian length of 30 bits under two flags, then its bytes, padded to 4. One thread owns it.
 */
final class SegmentReader implements Closeable {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int METADATA = 1 << 30;
    private static final long MAX_SEARCH_BYTES = 4L * Frames.MAX_BYTES;

    final long number;
    final Path path;
    final UnsafeBuffer buffer = new UnsafeBuffer(new byte[BUFFER_BYTES]);

    private final RandomAccessFile file;
    private final CRC32C crc = new CRC32C();
    private byte[] array = buffer.byteArray();
    private long bufferStart;
    private int bufferLength;
    private long nextOffset;
    private int frameAt;
    private int frameLength;
    private boolean broken;

    private SegmentReader(long number, Path path) throws IOException {
        this.number = number;
        this.path = path;
        this.file = new RandomAccessFile(path.toFile(), "r");
    }

    /** Stands before the segment's first frame or, for an offset above 0, there. */
    static SegmentReader open(JournalFolder folder, long number, long offset) throws IOException {
        SegmentReader reader = of(number, folder.segmentFile(number));
        try {
            reader.readHeader(folder);
            reader.nextOffset = Math.max(offset, reader.nextOffset);
            return reader;
        } catch (IOException e) {
            try (reader) {
                throw e;
            }
        }
    }

    /** A running job deletes segments and makes them anew, so only opening one tells whether it is there. */
    private static SegmentReader of(long number, Path path) throws IOException {
        try {
            return new SegmentReader(number, path);
        } catch (FileNotFoundException e) {
            if (Files.exists(path)) {
                return new SegmentReader(number, path);
            }
            throw new DamageException(path + " is missing");
        }
    }

    /** Moves to the next frame. If there is none, or none that is sound, it stays where it is. */
    boolean next() throws IOException {
        if (!nextDocument()) {
            return false;
        }
        broken = !isSound();
        nextOffset += broken ? 0 : Integer.BYTES + BitUtil.align(frameLength, Integer.BYTES);
        return !broken;
    }

    /** Makes the next frame come from the file. */
    void forgetBuffer() {
        bufferLength = 0;
    }

    /** Whether {@link #next} stopped at something other than a clean end. */
    boolean isBroken() {
        return broken;
    }

    /** Searches on for a sound frame after this sequence, and moves to it. It only sharpens a message, and so gives up after a while. */
    boolean findFrameAfter(long sequence) throws IOException {
        long checkedBytes = 0;
        for (nextOffset += Integer.BYTES;
                checkedBytes < MAX_SEARCH_BYTES && load(nextOffset, Integer.BYTES + Frames.HEADER_BYTES);
                nextOffset += Integer.BYTES) {
            int at = (int) (nextOffset - bufferStart);
            int length = intAt(at);
            int count = intAt(at + Integer.BYTES + Frames.COUNT);
            if (length > Frames.HEADER_BYTES
                    && length <= Frames.MAX_BYTES
                    && length % Long.BYTES == 0
                    && count > 0
                    && count < length
                    && longAt(at + Integer.BYTES + Frames.FIRST_SEQUENCE) > sequence) {
                if (next()) {
                    return true;
                }
                checkedBytes += length;
            }
        }
        return false;
    }

    /** Where the frame at hand ends, or where it stopped. */
    long offset() {
        return nextOffset;
    }

    int payloadAt() {
        return frameAt + Frames.HEADER_BYTES;
    }

    int payloadLength() {
        return frameLength - Frames.HEADER_BYTES;
    }

    int entries() {
        return intAt(frameAt + Frames.COUNT);
    }

    long firstSequence() {
        return longAt(frameAt + Frames.FIRST_SEQUENCE);
    }

    long timeNs() {
        return longAt(frameAt + Frames.TIME);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private void readHeader(JournalFolder folder) throws IOException {
        byte[] bytes = new byte[nextDocument() && frameLength == FileHeader.BYTES ? FileHeader.BYTES : 0];
        buffer.getBytes(bytes.length == 0 ? 0 : frameAt, bytes);
        long own = FileHeader.parse(bytes, FileHeader.Kind.SEGMENT, path)
                .requireJournal(folder.id(), path)
                .place()
                .segment();
        if (own != number) {
            throw new DamageException(path + " is segment " + own + " under another number");
        }
        nextOffset += Integer.BYTES + FileHeader.BYTES;
    }

    /** Loads the next document that is not the queue's own. */
    private boolean nextDocument() throws IOException {
        while (load(nextOffset, Integer.BYTES)) {
            int header = intAt((int) (nextOffset - bufferStart));
            int length = header & (METADATA - 1);
            broken = header != 0;
            if (header <= 0 || length > Frames.MAX_BYTES || !load(nextOffset, Integer.BYTES + length)) {
                return false;
            }
            if ((header & METADATA) == 0) {
                frameAt = (int) (nextOffset - bufferStart) + Integer.BYTES;
                frameLength = length;
                return true;
            }
            if (nextOffset > 0 && length >= Frames.HEADER_BYTES && isFrame(length)) {
                return false;
            }
            nextOffset += Integer.BYTES + BitUtil.align(length, Integer.BYTES);
        }
        broken = false;
        return false;
    }

    /** One flipped flag would make a frame pass for the queue's own. */
    private boolean isFrame(int length) {
        frameAt = (int) (nextOffset - bufferStart) + Integer.BYTES;
        frameLength = length;
        return isSound();
    }

    private boolean isSound() {
        if (frameLength < Frames.HEADER_BYTES) {
            return false;
        }
        crc.reset();
        crc.update(array, frameAt + Integer.BYTES, frameLength - Integer.BYTES);
        return (int) crc.getValue() == intAt(frameAt) && entries() >= 0;
    }

    /** Brings these bytes into the buffer, and says whether the file has them. */
    private boolean load(long offset, int length) throws IOException {
        return (offset >= bufferStart && offset + length <= bufferStart + bufferLength) || refill(offset, length);
    }

    private boolean refill(long offset, int length) throws IOException {
        if (offset + length > file.length()) {
            return false;
        }
        if (length > buffer.capacity()) {
            array = new byte[length + BUFFER_BYTES];
            buffer.wrap(array);
        }
        file.seek(offset);
        bufferStart = offset;
        bufferLength = 0;
        for (int count = 0; count >= 0 && bufferLength < length; bufferLength += Math.max(0, count)) {
            count = file.read(array, bufferLength, buffer.capacity() - bufferLength);
        }
        return bufferLength >= length;
    }

    private int intAt(int at) {
        return (int) Frames.INTS.get(array, at);
    }

    private long longAt(int at) {
        return (long) Frames.LONGS.get(array, at);
    }
}
