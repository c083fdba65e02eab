package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import net.openhft.posix.MAdviseFlag;
import net.openhft.posix.PosixAPI;
import org.agrona.BitUtil;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A segment that is being written: a Chronicle queue of one cycle, in one mapping. It has one writer, so it takes its documents without the
 * lock, the index and the clock of Chronicle's appender, which cost more than all the rest of an append.
 *
 * <p>The file is as long as the room that has been allocated for it, and the writer stays within that. A full disk then shows as
 * an exception on the {@link Pretoucher}'s thread, and not as a fault in mapped memory.
 */
final class SegmentWriter {
    /** What a frame needs beside its own bytes: its length, its padding, and the zeroes that end the file. */
    static final int MARGIN_BYTES = 2 * Integer.BYTES + Frames.END_BYTES;

    /** Room for a segment that is overdue, a frame of the largest size, and what is prepared beyond that. */
    private static final int MAPPED_BYTES = 3 * (int) LogOptions.MAX_SEGMENT_BYTES;

    private static final int PAGE_BYTES = 4096;
    private static final int WARM_BYTES = 1 << 18;

    final long number;

    private final Path path;
    private final FileChannel file;
    private final MappedByteBuffer mapping;
    private final UnsafeBuffer memory;
    private final long emptyBytes;
    private final AtomicLong endBytes;
    private volatile long readyBytes;
    private volatile boolean retired;
    private long forcedBytes;

    private SegmentWriter(Path path, long number, FileChannel file, long emptyBytes) throws IOException {
        this.path = path;
        this.number = number;
        this.file = file;
        this.mapping = file.map(FileChannel.MapMode.READ_WRITE, 0, MAPPED_BYTES);
        this.memory = new UnsafeBuffer(mapping);
        this.emptyBytes = emptyBytes;
        this.endBytes = new AtomicLong(emptyBytes);
        this.readyBytes = emptyBytes + Frames.END_BYTES;
    }

    static SegmentWriter create(Path path, long number, EmptyQueue start) throws IOException {
        PrivateFiles.createFolder(path);
        FileChannel file = PrivateFiles.open(path.resolve(JournalFolder.CYCLE_FILE));
        try {
            start.copyTo(number, path, file);
            SegmentWriter segment = new SegmentWriter(path, number, file, start.lengthBytes());
            file.truncate(segment.readyBytes).force(true);
            PrivateFiles.force(path);
            return segment;
        } catch (IOException | RuntimeException | Error e) {
            try (file) {
                throw e;
            }
        }
    }

    /** Where the last frame ends. Any thread may ask. */
    long endBytes() {
        return endBytes.get();
    }

    long usedBytes() {
        return endBytes() - emptyBytes;
    }

    long readyBytes() {
        return readyBytes;
    }

    /** Only the log's writer calls it. The length goes last, so the document is never seen in part, even after a kill. */
    void append(byte[] frame, int length) {
        int at = (int) endBytes.getPlain();
        memory.putBytes(at + Integer.BYTES, frame, 0, length);
        memory.putIntOrdered(at, length);
        endBytes.setRelease(at + Integer.BYTES + BitUtil.align(length, Integer.BYTES));
    }

    /** The writer has moved on to the next. */
    void retire() {
        retired = true;
    }

    boolean isRetired() {
        return retired;
    }

    /** For the pretoucher: allocates the next bytes, and takes the page faults that the writer would. */
    void extend(ByteBuffer zeroes) throws IOException {
        long from = readyBytes;
        int length = zeroes.remaining();
        PrivateFiles.write(file, zeroes, from);
        touch(from, from + length);
        readyBytes = from + length;
    }

    /** For the pretoucher: pages that the system has written back fault again on their next write. */
    void warm() {
        touch(endBytes(), Math.min(readyBytes, endBytes() + WARM_BYTES));
    }

    /**
     * For the thread that forces: lets go of the writer's mapping of the pages that it has filled, which stay in the page cache. Writing back a
     * mapped page interrupts the writer's CPU, page by page; this does so once.
     */
    void unmapFilled() {
        long from = forcedBytes & -PAGE_BYTES;
        long length = (endBytes() & -PAGE_BYTES) - from;
        if (length >= WARM_BYTES) {
            PosixAPI.posix().madvise(memory.addressOffset() + from, length, MAdviseFlag.MADV_DONTNEED);
        }
    }

    /** One thread at a time calls it. */
    void force() {
        long end = endBytes();
        if (end > forcedBytes) {
            mapping.force((int) forcedBytes, (int) (end - forcedBytes));
            forcedBytes = end;
        }
    }

    /** Call it once neither the writer nor the pretoucher can touch it. One that has no frame is removed. */
    void close() throws IOException {
        readyBytes = 0;
        IoUtil.unmap(mapping);
        try (file) {
            file.truncate(endBytes() + Frames.END_BYTES);
        }
        if (usedBytes() == 0) {
            PrivateFiles.deleteFolder(path);
        }
    }

    private void touch(long from, long to) {
        for (long at = BitUtil.align(from, PAGE_BYTES); at + Integer.BYTES <= to; at += PAGE_BYTES) {
            memory.compareAndSetInt((int) at, 0, 0);
        }
    }
}
