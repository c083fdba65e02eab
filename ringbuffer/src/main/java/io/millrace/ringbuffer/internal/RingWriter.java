package io.millrace.ringbuffer.internal;

import com.lmax.disruptor.InsufficientCapacityException;
import io.millrace.row.internal.LongWords;
import io.millrace.row.internal.RowBytes;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** One producer's handle on a {@link Ring}. One thread owns it. An offer is accepted whole or not at all. */
public final class RingWriter {
    /** A timeout that never passes. */
    public static final long FOREVER_NS = Long.MAX_VALUE;

    private static final long NO_ROOM = -1;
    private static final long RING_CLOSED = -2;
    private static final long WAIT_INTERRUPTED = -3;

    private final Ring ring;
    private final EntryBatch staging = new EntryBatch();
    private final IdleStrategy backOff = new BackoffIdleStrategy();
    private long stampNs;

    public RingWriter(Ring ring) {
        this.ring = ring;
    }

    /** Attaches a timestamp, which must not be 0, to the next offer. The reader sees it with those entries. */
    public void stamp(long newStampNs) {
        stampNs = newStampNs;
    }

    /** Offers one entry, and waits up to the timeout for room; 0 doesn't wait. */
    public OfferResult offer(int kind, int channel, long value, @Nullable RowBytes row, long timeoutNs) {
        int entryBytes = RingEntries.sizeBytes(row);
        if (!ring.fitsOneSlot(entryBytes)) {
            staging.clear();
            staging.add(kind, channel, value, row);
            return offer(staging, timeoutNs);
        }
        long slot = claim(1, timeoutNs);
        if (slot < 0) {
            return refusal(slot);
        }
        int offset = ring.offsetOf(slot);
        LongWords.put(ring.slots.byteArray(), offset, header(slot, entryBytes));
        RingEntries.write(ring.slots, offset + Ring.FRAME_HEADER_BYTES, kind, channel, value, row);
        ring.sequencer.publish(slot);
        ring.wakeReader();
        ring.warmAhead(slot);
        return OfferResult.ACCEPTED;
    }

    /** Offers a batch on one claim. */
    public OfferResult offer(EntryBatch batch, long timeoutNs) {
        int entryBytes = batch.lengthBytes();
        int slotCount = ring.slotsFor(entryBytes);
        // Allocated before the claim: a claim that is never published would jam the ring.
        UnsafeBuffer side = ring.isOversized(entryBytes) ? Ring.atLeast(ring.oversized, entryBytes) : null;
        long last = claim(slotCount, timeoutNs);
        if (last < 0) {
            return refusal(last);
        }
        long first = last - slotCount + 1;
        int offset = ring.offsetOf(first);
        ring.slots.putLong(offset, header(first, entryBytes));
        if (side != null) {
            side.putBytes(0, batch.buffer(), 0, entryBytes);
            ring.oversized = side;
        } else {
            int start = offset + Ring.FRAME_HEADER_BYTES;
            int beforeWrap = Math.min(entryBytes, ring.slots.capacity() - start);
            ring.slots.putBytes(start, batch.buffer(), 0, beforeWrap);
            ring.slots.putBytes(0, batch.buffer(), beforeWrap, entryBytes - beforeWrap);
        }
        ring.sequencer.publish(first, last);
        ring.wakeReader();
        return OfferResult.ACCEPTED;
    }

    private long header(long firstSlot, int entryBytes) {
        if (stampNs == 0) {
            return entryBytes;
        }
        ring.stamps[ring.indexOf(firstSlot)] = stampNs;
        stampNs = 0;
        return Ring.STAMPED | entryBytes;
    }

    /** Returns the last slot claimed, or a negative refusal. */
    private long claim(int slotCount, long timeoutNs) {
        long last = tryClaim(slotCount);
        if (last == NO_ROOM && timeoutNs > 0) {
            last = awaitClaim(slotCount, timeoutNs);
        }
        if (last >= 0 && ring.isClosed()) {
            abandon(last - slotCount + 1, last);
            return RING_CLOSED;
        }
        return last;
    }

    private long tryClaim(int slotCount) {
        if (ring.isClosed()) {
            return RING_CLOSED;
        }
        RingWriter starving = ring.starving.get();
        if (starving != null && starving != this) {
            return NO_ROOM;
        }
        try {
            long last = ring.sequencer.tryNext(slotCount);
            ring.announce(last);
            return last;
        } catch (InsufficientCapacityException full) { // A shared instance with no stack trace.
            return NO_ROOM;
        }
    }

    private long awaitClaim(int slotCount, long timeoutNs) {
        long startNs = System.nanoTime();
        backOff.reset();
        try {
            long last = NO_ROOM;
            long waitedNs = 0;
            while (last == NO_ROOM && waitedNs < timeoutNs) {
                if (Thread.currentThread().isInterrupted()) {
                    return WAIT_INTERRUPTED;
                }
                if (slotCount > 1) {
                    ring.starving.compareAndSet(null, this);
                }
                backOff.idle();
                last = tryClaim(slotCount);
                long stepNs = System.nanoTime() - startNs - waitedNs;
                waitedNs += stepNs;
                ring.blockedNs.add(stepNs);
            }
            return last;
        } finally {
            ring.starving.compareAndSet(this, null);
        }
    }

    /** Publishes empty frames in a claim that raced with a close, since the reader may be waiting for these slots. */
    private void abandon(long first, long last) {
        for (long slot = first; slot <= last; slot++) {
            ring.slots.putLong(ring.offsetOf(slot), 0);
        }
        ring.sequencer.publish(first, last);
    }

    private OfferResult refusal(long code) {
        stampNs = 0;
        return code == NO_ROOM ? OfferResult.FULL : code == RING_CLOSED ? OfferResult.CLOSED : OfferResult.INTERRUPTED;
    }
}
