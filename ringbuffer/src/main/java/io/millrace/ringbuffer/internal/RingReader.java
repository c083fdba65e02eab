package io.millrace.ringbuffer.internal;

import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.LongWords;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.YieldingIdleStrategy;

/**
 * A cursor over a ring's entries, for its one reading thread. The current entry lies in {@link #buffer} at
 * {@link #offset}, and is valid until the next {@link #next}.
 */
public final class RingReader {
    private static final int SPINS_BEFORE_PARKING = 200;

    private final Ring ring;
    private final IdleStrategy idleStrategy;
    private final int releaseEverySlots;
    private final PollPacer pacer = new PollPacer(System::nanoTime);
    private long maxParkNs;

    private UnsafeBuffer unwrapped = new UnsafeBuffer(new byte[0]);
    private UnsafeBuffer buffer;
    private int offset;
    private long head;
    private int nextOffset;
    private int frameEnd;
    private long frameSlot;
    private long nextSlot;
    private long availableSlot = -1;
    private long releasedSlot = -1;
    private int idleRounds;
    private long stampNs;

    /** {@code maxParkNs} bounds each blocking wait. */
    public RingReader(Ring ring, long maxParkNs) {
        this.ring = ring;
        this.maxParkNs = maxParkNs;
        this.buffer = ring.slots;
        this.releaseEverySlots = Math.max(1, ring.slotCount / 8);
        this.idleStrategy = switch (ring.waitStrategy) {
            case SLEEPING -> new BackoffIdleStrategy();
            case BLOCKING, YIELDING -> YieldingIdleStrategy.INSTANCE;
            case SPINNING -> BusySpinIdleStrategy.INSTANCE;
        };
    }

    public void parkAtMost(long newMaxParkNs) {
        maxParkNs = newMaxParkNs;
    }

    /** Moves to the next entry, if one is ready. It waits only as its {@link PollPacer} says. */
    public boolean next() {
        while (nextOffset == frameEnd) {
            if (!nextFrame()) {
                return false;
            }
        }
        advance(RingEntries.head(buffer, nextOffset));
        return true;
    }

    /** Moves to the next entry if that is known to be ready, and has the same kind, channel and timestamp. */
    public boolean nextAlike() {
        if (nextOffset == frameEnd) {
            return nextAlikeSlot();
        }
        long nextHead = RingEntries.head(buffer, nextOffset);
        if (!RingEntries.areAlike(head, nextHead)) {
            return false;
        }
        advance(nextHead);
        return true;
    }

    /** Whether another entry has been published after the current one. */
    public boolean hasMore() {
        return nextOffset != frameEnd || isAvailable(nextSlot);
    }

    public int kind() {
        return RingEntries.kindOf(head);
    }

    public int channel() {
        return RingEntries.channelOf(head);
    }

    /** Like {@link RingEntries#row}, for a caller that has the view's {@code fixedWords()} as a constant. */
    public FlatRow row(FlatRow view, int fixedWords) {
        LongWords.load(buffer.byteArray(), offset + RingEntries.HEADER_BYTES, view.words(), fixedWords);
        view.point(buffer, offset + RingEntries.HEADER_BYTES, (int) head);
        return view;
    }

    public UnsafeBuffer buffer() {
        return buffer;
    }

    public int offset() {
        return offset;
    }

    /** The timestamp that the writer gave this entry's frame, or 0. */
    public long stampNs() {
        return stampNs;
    }

    /** Whether every entry up to this slot has been read. */
    public boolean hasRead(long slot) {
        return nextOffset == frameEnd ? slot < nextSlot : slot < frameSlot;
    }

    /** Whether the ring is closed and every entry that it accepted has been read. */
    public boolean isDrained() {
        return nextOffset == frameEnd && ring.isClosed() && ring.claimed() < nextSlot;
    }

    /** Waits a little after {@link #next} found nothing, as the ring's strategy says. */
    public void idle() {
        idleRounds++;
        if (ring.waitStrategy != WaitStrategy.BLOCKING) {
            if (idleRounds == 1) {
                idleStrategy.reset();
            }
            idleStrategy.idle();
        } else if (idleRounds < SPINS_BEFORE_PARKING) {
            Thread.onSpinWait();
        } else {
            park();
        }
        idleRounds = Math.min(idleRounds, SPINS_BEFORE_PARKING);
    }

    private void advance(long nextHead) {
        head = nextHead;
        offset = nextOffset;
        nextOffset += RingEntries.sizeBytes((int) nextHead);
    }

    private void park() {
        ring.sleeper.set(Thread.currentThread());
        VarHandle.fullFence();
        if (ring.claimed() < nextSlot && !ring.isClosed()) {
            // A callback may have left the interrupt flag set, which would make every park return at once.
            Thread.interrupted();
            LockSupport.parkNanos(ring, maxParkNs);
        } else {
            idleStrategy.idle(); // A writer is between its claim and its publish.
        }
        ring.sleeper.set(null);
    }

    /** Goes on into a frame of one slot that needs nothing else done: no look at the producers' cursor, no release and no timestamp. */
    @SuppressWarnings("ReferenceEquality")
    private boolean nextAlikeSlot() {
        long slot = nextSlot;
        if (slot > availableSlot || slot - releasedSlot > releaseEverySlots || stampNs != 0 || buffer != ring.slots) {
            return false;
        }
        int start = ring.offsetOf(slot) + Ring.FRAME_HEADER_BYTES;
        long header = LongWords.get(buffer.byteArray(), start - Ring.FRAME_HEADER_BYTES);
        long nextHead = RingEntries.head(buffer, start);
        // A stamped frame's header is negative, and an abandoned one's is 0.
        if (header <= 0 || !ring.fitsOneSlot((int) header) || !RingEntries.areAlike(head, nextHead)) {
            return false;
        }
        frameSlot = slot;
        nextSlot = slot + 1;
        nextOffset = start;
        frameEnd = start + (int) header;
        advance(nextHead);
        return true;
    }

    private boolean nextFrame() {
        if (nextSlot > availableSlot || nextSlot - releasedSlot > releaseEverySlots) {
            release();
            if (!isAvailable(nextSlot)) {
                return false;
            }
        }
        int frameOffset = ring.offsetOf(nextSlot);
        long header = LongWords.get(ring.slots.byteArray(), frameOffset);
        int entryBytes = (int) header;
        long lastSlot = nextSlot + ring.slotsFor(entryBytes) - 1;
        if (!isAvailable(lastSlot)) { // Among many producers, a frame's slots appear one by one.
            return false;
        }
        int start = frameOffset + Ring.FRAME_HEADER_BYTES;
        if (start + entryBytes <= ring.slots.capacity()) {
            openFrame(ring.slots, start, entryBytes);
        } else {
            openFrame(ring.isOversized(entryBytes) ? ring.oversized : unwrap(start, entryBytes), 0, entryBytes);
        }
        stampNs = (header & Ring.STAMPED) == 0 ? 0 : ring.stamps[ring.indexOf(nextSlot)];
        frameSlot = nextSlot;
        nextSlot = lastSlot + 1;
        idleRounds = 0;
        return true;
    }

    private boolean isAvailable(long slot) {
        if (slot > availableSlot) {
            pacer.beforeLook();
            long known = availableSlot;
            availableSlot = ring.sequencer.getHighestPublishedSequence(known + 1, ring.sequencer.getCursor());
            pacer.afterLook(availableSlot - known);
        }
        return slot <= availableSlot;
    }

    private void release() {
        if (releasedSlot != nextSlot - 1) {
            releasedSlot = nextSlot - 1;
            ring.consumed.set(releasedSlot);
        }
    }

    private UnsafeBuffer unwrap(int start, int entryBytes) {
        unwrapped = Ring.atLeast(unwrapped, entryBytes);
        int beforeWrap = ring.slots.capacity() - start;
        unwrapped.putBytes(0, ring.slots, start, beforeWrap);
        unwrapped.putBytes(beforeWrap, ring.slots, 0, entryBytes - beforeWrap);
        return unwrapped;
    }

    @SuppressWarnings("ReferenceEquality")
    private void openFrame(UnsafeBuffer bytes, int start, int entryBytes) {
        if (buffer != bytes) { // Storing a reference costs a collector barrier.
            buffer = bytes;
        }
        nextOffset = start;
        frameEnd = start + entryBytes;
    }
}
