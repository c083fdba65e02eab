package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Appends frames to a journal's log. One thread at a time appends, and makes no system call or garbage unless each frame is forced. */
public final class LogWriter implements Closeable {
    /** The room at the start of a frame that {@link #append} fills. */
    public static final int HEADER_BYTES = Frames.HEADER_BYTES;

    private static final long WAIT_NS = 50_000;
    private static final long FORCE_PERIOD_NS = 1_000_000_000;

    private final JournalFolder folder;
    private final LogOptions options;
    private final ForcedMark mark;
    private final Pretoucher pretoucher;
    private final Thread pagerThread;
    private final Thread forcerThread;
    private final CRC32C crc = new CRC32C();
    private final AtomicLong lastSequence;
    private final Object forcing = new Object();

    /** A closed segment's size is looked up once, since each look makes garbage. */
    private final NavigableMap<Long, Long> closedSizes = new TreeMap<>();

    private SegmentWriter segment;
    private LogPosition before;
    private long lastTimeNs;
    private long rollAtNs = Long.MAX_VALUE;
    private volatile @Nullable IOException forceFailure;
    private volatile boolean closed;

    private LogWriter(JournalFolder folder, LogOptions options, LogPosition end, ForcedMark mark) throws IOException {
        this.folder = folder;
        this.options = options;
        this.mark = mark;
        this.before = end;
        this.lastSequence = new AtomicLong(end.sequence());
        this.pretoucher = new Pretoucher(folder, options, end.segment() + 1);
        this.pagerThread = options.threads().apply("pager", pretoucher);
        this.forcerThread = options.threads().apply("forcer", this::forcePeriodically);
        pagerThread.start();
        try {
            this.segment = awaitSpare();
        } catch (IOException e) {
            pretoucher.stop();
            awaitEnd(pagerThread);
            closeSegments();
            throw e;
        }
        forcerThread.start();
    }

    /**
     * Cuts off whatever follows the log's end, forces it from one place on, and begins a new segment.
     *
     * @param end where a {@link LogReader} stopped
     */
    public static LogWriter open(JournalFolder folder, LogOptions options, LogPosition forced, LogPosition end)
            throws IOException {
        List<Long> numbers = folder.segments();
        for (int i = numbers.size() - 1; i >= 0 && numbers.get(i) >= forced.segment(); i--) {
            if (numbers.get(i) > end.segment()) {
                PrivateFiles.deleteFolder(folder.segmentFolder(numbers.get(i)));
            } else {
                try (FileChannel file = PrivateFiles.open(folder.segmentFile(numbers.get(i)))) {
                    if (numbers.get(i) == end.segment() && file.size() != end.offset() + Frames.END_BYTES) {
                        PrivateFiles.write(
                                file.truncate(end.offset()), ByteBuffer.allocate(Frames.END_BYTES), end.offset());
                    }
                    file.force(true);
                }
            }
        }
        ForcedMark mark = ForcedMark.open(folder, end.sequence());
        try {
            return new LogWriter(folder, options, end, mark);
        } catch (IOException e) {
            try (mark) {
                throw e;
            }
        }
    }

    /** The sequence of the last entry. Any thread may ask. */
    public long lastSequence() {
        return lastSequence.get();
    }

    /** A number that changes at least every 64 ms, and is far cheaper to read than a clock. */
    public int pulse() {
        return pretoucher.passes.get();
    }

    /** For the appending thread. */
    public LogPosition end() {
        return segment.usedBytes() == 0
                ? before
                : new LogPosition(lastSequence(), lastTimeNs, segment.number, segment.endBytes());
    }

    /**
     * Appends a frame of this many numbered entries, whole or not at all. The time never falls.
     *
     * @param frame {@link #HEADER_BYTES} of room, and then the payload
     */
    public void append(byte[] frame, int frameLength, int entries, long timeNs) throws IOException {
        if (isDue(timeNs) || !fits(frameLength) || frameLength > Frames.MAX_BYTES || forceFailure != null) {
            makeRoom(frameLength, timeNs);
        }
        if (segment.usedBytes() == 0) {
            rollAtNs = timeNs + Math.min(options.segmentNs(), Long.MAX_VALUE - Math.max(0, timeNs));
        }
        long sequence = lastSequence();
        Frames.INTS.set(frame, Frames.COUNT, entries);
        Frames.LONGS.set(frame, Frames.FIRST_SEQUENCE, sequence + 1);
        Frames.LONGS.set(frame, Frames.TIME, timeNs);
        crc.reset();
        crc.update(frame, Integer.BYTES, frameLength - Integer.BYTES);
        Frames.INTS.set(frame, 0, (int) crc.getValue());
        segment.append(frame, frameLength);
        lastTimeNs = timeNs;
        if (options.forcesEachFrame()) {
            try {
                segment.force();
            } catch (UncheckedIOException e) {
                throw failedToForce(e);
            }
            mark.raiseTo(sequence + entries);
        }
        lastSequence.lazySet(sequence + entries);
    }

    /** The bytes in use of these segments, from each one on. It leaves out one that is still being made. Any thread may ask. */
    NavigableMap<Long, Long> bytesFrom(List<Long> numbers) {
        synchronized (forcing) {
            Map<Long, Long> open =
                    pretoucher.open.stream().collect(Collectors.toMap(each -> each.number, SegmentWriter::endBytes));
            long newest = Collections.max(open.keySet());
            closedSizes.headMap(numbers.isEmpty() ? newest : numbers.get(0)).clear();
            Function<Long, Long> sizeOnDisk =
                    number -> folder.segmentFile(number).toFile().length();
            NavigableMap<Long, Long> sizes = new TreeMap<>();
            long total = 0;
            for (int i = numbers.size() - 1; i >= 0; i--) {
                Long number = numbers.get(i);
                if (number <= newest) {
                    Long used = open.get(number);
                    total += used != null ? used : closedSizes.computeIfAbsent(number, sizeOnDisk);
                    sizes.put(number, total);
                }
            }
            return sizes;
        }
    }

    JournalFolder folder() {
        return folder;
    }

    /** Puts every frame so far on disk. Any thread may call it, until the close. */
    public void force() throws IOException {
        synchronized (forcing) {
            requireSound();
            long sequence = lastSequence();
            try {
                for (Iterator<SegmentWriter> open = pretoucher.open.iterator(); open.hasNext(); ) {
                    SegmentWriter each = open.next();
                    boolean done = each.isRetired() && pretoucher.hasLeft(each);
                    if (!options.forcesEachFrame()) {
                        each.unmapFilled();
                        each.force();
                    }
                    if (done) {
                        open.remove();
                        each.close();
                    }
                }
                if (!options.forcesEachFrame()) {
                    mark.raiseTo(sequence);
                }
                mark.save();
            } catch (IOException | UncheckedIOException e) {
                throw failedToForce(e);
            }
        }
    }

    /** The same, but at no cost where all is on disk, and safe during and after the close. */
    public void forceIfBehind() throws IOException {
        synchronized (forcing) {
            if (mark.sequence() >= lastSequence()) {
                return;
            }
            requireOpen();
            force();
        }
    }

    /** Call it once nobody appends or forces. */
    @Override
    public void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        pretoucher.stop();
        awaitEnd(pagerThread);
        awaitEnd(forcerThread);
        // An interrupt would close the channels under it.
        boolean interrupted = Thread.interrupted();
        try (mark;
                Closeable segments = this::closeSegments) {
            force();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void awaitEnd(Thread helper) {
        while (helper.isAlive()) {
            LockSupport.unpark(helper);
            LockSupport.parkNanos(WAIT_NS);
        }
    }

    private void closeSegments() throws IOException {
        for (SegmentWriter each : pretoucher.open) {
            each.close();
        }
    }

    private boolean fits(int frameLength) {
        return segment.endBytes() + frameLength + SegmentWriter.MARGIN_BYTES <= segment.readyBytes();
    }

    /** Moves on to the next segment if that is due and ready, and waits only where it must. */
    private void makeRoom(int frameLength, long timeNs) throws IOException {
        if (frameLength > Frames.MAX_BYTES) {
            throw new IOException("a frame of " + frameLength + " bytes is past the journal's limit of "
                    + Frames.MAX_BYTES + ": publish smaller rows");
        }
        requireSound();
        requireOpen();
        if (segment.usedBytes() > 0
                && (pretoucher.spare.get() != null || segment.usedBytes() >= options.segmentBytes() * 5 / 4)
                && isDue(timeNs)) {
            SegmentWriter next = awaitSpare();
            before = end();
            segment.retire();
            segment = next;
            rollAtNs = Long.MAX_VALUE;
        } else if (segment.usedBytes() > 0 && isDue(timeNs)) {
            pretoucher.wantsSpare = true;
        }
        pretoucher.problem = fits(frameLength) ? pretoucher.problem : null;
        while (!fits(frameLength)) {
            pretoucher.wantedBytes = segment.endBytes() + frameLength + SegmentWriter.MARGIN_BYTES;
            awaitPager(frameLength);
        }
        pretoucher.wantedBytes = 0;
    }

    private boolean isDue(long timeNs) {
        return timeNs >= rollAtNs || segment.usedBytes() >= options.segmentBytes();
    }

    private SegmentWriter awaitSpare() throws IOException {
        pretoucher.wantsSpare = true;
        for (SegmentWriter next = pretoucher.spare.get(); ; next = pretoucher.spare.get()) {
            if (next != null) {
                pretoucher.wantsSpare = false;
                pretoucher.spare.set(null);
                return next;
            }
            IOException problem = pretoucher.problem;
            if (problem != null && pretoucher.spare.get() == null) {
                throw problem;
            }
            nudgePager();
        }
    }

    private void awaitPager(int frameLength) throws IOException {
        IOException problem = pretoucher.problem;
        if (problem != null && !fits(frameLength)) {
            throw problem;
        }
        nudgePager();
    }

    private void nudgePager() {
        LockSupport.unpark(pagerThread);
        LockSupport.parkNanos(WAIT_NS);
    }

    private void forcePeriodically() {
        try {
            for (LockSupport.parkNanos(FORCE_PERIOD_NS); !closed; LockSupport.parkNanos(FORCE_PERIOD_NS)) {
                force();
            }
        } catch (IOException e) {
            forceFailure = e;
        }
    }

    /** After one failure the system may have dropped the pages, so a later success would prove nothing. */
    private IOException failedToForce(Exception cause) {
        IOException failure = new IOException(
                "can't force the journal " + folder.path() + " to disk (" + cause
                        + "): check the disk, and start the job again",
                cause);
        forceFailure = failure;
        return failure;
    }

    private void requireSound() throws IOException {
        IOException failure = forceFailure;
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("the journal " + folder.path() + " is closed");
        }
    }
}
