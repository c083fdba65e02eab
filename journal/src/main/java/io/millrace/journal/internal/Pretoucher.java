package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Works ahead of a log's writer, on a thread of its own: it allocates and touches room, and has the next segment ready. */
final class Pretoucher implements Runnable {
    private static final int STEP_BYTES = 1 << 18;
    private static final long MIN_AHEAD_BYTES = 1 << 20;
    private static final long MAX_AHEAD_BYTES = 16 << 20;
    private static final long MIN_PARK_NS = 1_000_000;
    private static final long MAX_PARK_NS = 64_000_000;

    /** The segments that are not closed, oldest first. */
    final Queue<SegmentWriter> open = new ConcurrentLinkedQueue<>();

    /** Null once the writer has taken it. */
    final AtomicReference<@Nullable SegmentWriter> spare = new AtomicReference<>();

    /** Set by a writer that waits: how far it needs room in its segment. */
    volatile long wantedBytes;

    /** Set by the writer once its segment is old or large enough, and at first. */
    volatile boolean wantsSpare = true;

    /** Why the last pass fell short, if it did. */
    volatile @Nullable IOException problem;

    /** Goes up at least every 64 ms, and each millisecond while frames come. */
    final AtomicInteger passes = new AtomicInteger();

    private final JournalFolder folder;
    private final LogOptions options;
    private final FileStore disk;

    /** Tells the free space with no garbage, but says 0 where it can't. */
    private final File onDisk;

    private final ByteBuffer zeroes = ByteBuffer.allocateDirect(STEP_BYTES);
    private long nextNumber;
    private @Nullable EmptyQueue emptyQueue;
    private @Nullable SegmentWriter newest;
    private @Nullable SegmentWriter current;
    private long earlierBytes;

    /** It no longer touches the segments before this one. */
    private volatile long firstTended;

    private volatile boolean stopped;

    Pretoucher(JournalFolder folder, LogOptions options, long firstNumber) throws IOException {
        this.folder = folder;
        this.options = options;
        this.disk = Files.getFileStore(folder.path());
        this.onDisk = folder.path().toFile();
        this.nextNumber = firstNumber;
    }

    boolean hasLeft(SegmentWriter segment) {
        return segment.number < firstTended;
    }

    void stop() {
        stopped = true;
    }

    @Override
    public void run() {
        long parkNs = MIN_PARK_NS;
        long seenBytes = 0;
        while (!stopped) {
            try {
                tend();
                problem = null;
            } catch (IOException | RuntimeException | Error e) {
                problem = new IOException(
                        "the journal " + folder.path() + " takes no more input: "
                                + (e.getClass() == IOException.class ? e.getMessage() : e),
                        e);
            }
            long usedBytes = usedBytes();
            parkNs = usedBytes != seenBytes && problem == null ? MIN_PARK_NS : Math.min(2 * parkNs, MAX_PARK_NS);
            seenBytes = usedBytes;
            passes.incrementAndGet();
            LockSupport.parkNanos(parkNs);
        }
    }

    private long usedBytes() {
        return earlierBytes + (current == null ? 0 : current.usedBytes());
    }

    @SuppressWarnings("ReferenceEquality")
    private void tend() throws IOException {
        if (newest != null && current != newest && spare.get() == null) {
            earlierBytes = usedBytes();
            current = newest;
            firstTended = newest.number;
        }
        if (current != null) {
            extend(current, Math.max(wantedBytes, current.endBytes() + aheadBytes()));
            current.warm();
        }
        if (current == newest
                && (wantsSpare || (current != null && current.usedBytes() >= options.segmentBytes() / 2))) {
            requireRoom(MIN_AHEAD_BYTES);
            SegmentWriter fresh = create();
            open.add(fresh);
            newest = fresh;
            try {
                extend(fresh, fresh.endBytes() + MIN_AHEAD_BYTES);
            } finally {
                spare.set(fresh);
            }
        } else if (newest != null && current != newest) {
            extend(newest, newest.endBytes() + aheadBytes());
        }
    }

    private SegmentWriter create() throws IOException {
        Path path = folder.segmentFolder(nextNumber);
        if (Files.exists(path)) {
            PrivateFiles.deleteFolder(path);
        }
        if (emptyQueue == null) {
            emptyQueue = EmptyQueue.layOut(folder, nextNumber);
        }
        SegmentWriter fresh = SegmentWriter.create(path, nextNumber, emptyQueue);
        nextNumber++;
        return fresh;
    }

    private long aheadBytes() {
        return Math.max(MIN_AHEAD_BYTES, Math.min(Math.min(usedBytes(), options.segmentBytes()), MAX_AHEAD_BYTES));
    }

    private void extend(SegmentWriter segment, long toBytes) throws IOException {
        while (segment.readyBytes() < toBytes && !stopped) {
            requireRoom(STEP_BYTES);
            segment.extend(zeroes.clear());
        }
    }

    private void requireRoom(long bytes) throws IOException {
        long freeBytes = onDisk.getUsableSpace();
        if (freeBytes == 0) {
            freeBytes = disk.getUsableSpace();
        }
        if (freeBytes - bytes < options.reserveBytes()) {
            throw new IOException("its disk has " + freeBytes + " bytes free, which is down to the reserve of "
                    + options.reserveBytes()
                    + ": free some space, or lower the reserve; a retention keeps it from filling up again");
        }
    }
}
