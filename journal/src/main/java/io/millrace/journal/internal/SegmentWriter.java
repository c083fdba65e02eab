package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.posix.MAdviseFlag;
import net.openhft.posix.PosixAPI;
import org.agrona.BitUtil;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A segment that is being written: a Chronicle queue of one cycle and one mapping. So the queue never rolls or maps on the writer's
 * thread, never reads the clock, and is never opened again, with a stale lock or a damaged file.
 *
 * <p>The file is as long as the room that has been allocated for it, and the writer stays within that. A full disk then shows as
 * an exception on the {@link Pretoucher}'s thread, and not as a fault in mapped memory.
 */
final class SegmentWriter {
    /** Room for an index that the queue may put before a document. */
    static final int MARGIN_BYTES = 1 << 16;

    /** The size of the mapping, of which Chronicle lets a document take a quarter. */
    private static final int MAPPED_BYTES = 5 * (int) LogOptions.MAX_SEGMENT_BYTES;

    private static final int PAGE_BYTES = 4096;
    private static final int WARM_BYTES = 1 << 18;

    final long number;

    private final JournalFolder folder;
    private final SingleChronicleQueue queue;
    private final ExcerptAppender appender;
    private final Bytes<?> written;
    private final UnsafeBuffer memory;
    private final FileChannel file;

    /** The queue's own sync hides a failure, and forcing the whole file would write the prepared room too. */
    private final MappedByteBuffer forcer;

    private final long emptyBytes;
    private final AtomicLong endBytes;
    private volatile long readyBytes;
    private volatile boolean retired;
    private long forcedBytes;

    private SegmentWriter(JournalFolder folder, long number, SingleChronicleQueue queue) throws IOException {
        this.folder = folder;
        this.number = number;
        this.queue = queue;
        this.appender = queue.createAppender();
        appender.singleThreadedCheckDisabled(true);
        appender.writeBytes(Bytes.wrapForRead(
                new FileHeader(FileHeader.Kind.SEGMENT, folder.id(), new LogPosition(0, 0, number, 0)).toBytes()));
        this.written = Objects.requireNonNull(appender.wire()).bytes();
        this.emptyBytes = written.writePosition();
        this.endBytes = new AtomicLong(emptyBytes);
        this.memory = new UnsafeBuffer(written.addressForWrite(0), MAPPED_BYTES);
        this.file = PrivateFiles.open(folder.segmentFile(number));
        this.forcer = file.map(FileChannel.MapMode.READ_WRITE, 0, MAPPED_BYTES);
        this.readyBytes = emptyBytes + Frames.END_BYTES;
    }

    static SegmentWriter create(JournalFolder folder, long number) throws IOException {
        Path path = folder.segmentFolder(number);
        PrivateFiles.createFolder(path);
        SingleChronicleQueue queue = SingleChronicleQueueBuilder.binary(path)
                .rollCycle(RollCycles.FAST_DAILY)
                .timeProvider(() -> 0)
                .blockSize(MAPPED_BYTES)
                .syncMode(SyncMode.NONE)
                .checkInterrupts(false)
                .build();
        try {
            SegmentWriter segment = new SegmentWriter(folder, number, queue);
            segment.file.truncate(segment.readyBytes);
            for (Path each : PrivateFiles.list(path)) {
                PrivateFiles.restrict(each);
            }
            segment.file.force(true);
            PrivateFiles.force(path);
            return segment;
        } catch (IOException | RuntimeException | Error e) {
            try (queue) {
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

    /** Only the log's writer calls it. */
    void append(Bytes<?> frame) {
        appender.writeBytes(frame);
        endBytes.lazySet(written.writePosition());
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
            forcer.force((int) forcedBytes, (int) (end - forcedBytes));
            forcedBytes = end;
        }
    }

    /** Call it once neither the writer nor the pretoucher can touch it. One that has no frame is removed. */
    void close() throws IOException {
        queue.close();
        IoUtil.unmap(forcer);
        try (file) {
            file.truncate(endBytes() + Frames.END_BYTES);
        }
        if (usedBytes() == 0) {
            PrivateFiles.deleteFolder(folder.segmentFolder(number));
        }
    }

    private void touch(long from, long to) {
        for (long at = BitUtil.align(from, PAGE_BYTES); at + Integer.BYTES <= to; at += PAGE_BYTES) {
            memory.compareAndSetInt((int) at, 0, 0);
        }
    }
}
