package io.millrace.ringbuffer.internal;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.MultiProducerSequencer;
import com.lmax.disruptor.Sequence;
import com.lmax.disruptor.Sequencer;
import com.lmax.disruptor.SingleProducerSequencer;
import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.row.internal.LongWords;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of {@link RingEntries} from one producer or many to one reader, on a Disruptor sequencer.
 *
 * <p>One claim passes one frame, which takes as many neighbouring slots as it needs:
 *
 * <pre>
 * | length of the entries: 8 bytes | entry | entry | ... |
 * </pre>
 *
 * <p>A frame larger than the whole ring claims every slot and travels in a side buffer, which that claim makes exclusive.
 *
 * <p>The slots are one heap array, so a producer that outlives its job can never touch freed memory. Claims use
 * {@code tryNext}, because the sequencers' own waits notice neither a close nor a dead reader.
 */
public final class Ring {
    static final int FRAME_HEADER_BYTES = Long.BYTES;

    /** The bit of a frame's header that marks a latency sample, whose timestamp is in {@link #stamps}. */
    static final long STAMPED = Long.MIN_VALUE;

    private static final int WARM_SLOTS = 32;

    final Sequencer sequencer;
    final Sequence consumed = new Sequence();
    final UnsafeBuffer slots;
    final int slotCount;

    /** The timestamps of {@link #STAMPED} frames, indexed by each frame's first slot. */
    final long[] stamps;

    final LongAdder blockedNs = new LongAdder();

    final WaitStrategy waitStrategy;

    /** The side buffer. Only the holder of every slot touches its bytes. */
    volatile UnsafeBuffer oversized = new UnsafeBuffer(new byte[0]);

    /** The reader, while it is parked or about to be. */
    final AtomicReference<@Nullable Thread> sleeper = new AtomicReference<>();

    /** A writer that waits for several slots, and would otherwise lose them one by one to other writers. */
    final AtomicReference<@Nullable RingWriter> starving = new AtomicReference<>();

    private final int slotShift;
    private final boolean manyProducers;
    private final Sequence claimedBySingleProducer = new Sequence();
    private volatile boolean closed;

    /** The slot count and the slot size are powers of two. */
    public Ring(int slotCount, int slotBytes, boolean manyProducers, WaitStrategy waitStrategy) {
        if (!BitUtil.isPowerOfTwo(slotBytes) || slotBytes < RingEntries.HEADER_BYTES) {
            throw new IllegalArgumentException(
                    "a slot of " + slotBytes + " bytes won't do: give a power of two from 16");
        }
        // The reader does its own waiting, so the sequencer gets the strategy whose signal is free.
        this.sequencer = manyProducers
                ? new MultiProducerSequencer(slotCount, new BusySpinWaitStrategy())
                : new SingleProducerSequencer(slotCount, new BusySpinWaitStrategy());
        this.sequencer.addGatingSequences(consumed);
        this.slots = new UnsafeBuffer(new byte[Math.multiplyExact(slotCount, slotBytes)]);
        this.slotCount = slotCount;
        this.stamps = new long[slotCount];
        this.slotShift = Integer.numberOfTrailingZeros(slotBytes);
        this.manyProducers = manyProducers;
        this.waitStrategy = waitStrategy;
    }

    /** The slot size, from one cache line to four, at which a row of this length usually takes one slot. */
    public static int slotBytesFor(int rowLength) {
        int fitting = BitUtil.findNextPositivePowerOfTwo(FRAME_HEADER_BYTES + RingEntries.sizeBytes(rowLength));
        return Math.max(BitUtil.CACHE_LINE_LENGTH, Math.min(fitting, 4 * BitUtil.CACHE_LINE_LENGTH));
    }

    /** Refuses further offers and releases waiting writers. The reader still gets all that was accepted. Any thread may call it. */
    public void close() {
        closed = true;
        wakeReader();
    }

    public boolean isClosed() {
        return closed;
    }

    /** The slots that are claimed and not yet read. Any thread may call it. */
    public long usedSlots() {
        long read = consumed.get();
        return Math.min(slotCount, claimed() - read);
    }

    public int slotCount() {
        return slotCount;
    }

    /** How long writers have waited for room, in all. Any thread may call it. */
    public long blockedNs() {
        return blockedNs.sum();
    }

    /** The last slot that has been claimed. */
    public long claimed() {
        return manyProducers ? sequencer.getCursor() : claimedBySingleProducer.get();
    }

    /**
     * Makes a claim visible before its writer looks at {@link #closed} and {@link #sleeper}. The reader does the same in
     * reverse, so either it sees the claim or the writer sees the flag. Among many producers the claim's CAS is that fence.
     */
    void announce(long lastSlot) {
        if (!manyProducers) {
            claimedBySingleProducer.setVolatile(lastSlot);
        }
    }

    /**
     * A writer calls it after it has published this slot. The fence of each claim waits for the slot before, whose cache line the reader had last, so
     * those misses would come one after another. A single producer now and then writes to a run of free slots, whose misses overlap.
     */
    void warmAhead(long slot) {
        if ((slot & (WARM_SLOTS - 1)) == 0 && !manyProducers && sequencer.hasAvailableCapacity(2 * WARM_SLOTS)) {
            for (int ahead = WARM_SLOTS + 1; ahead <= 2 * WARM_SLOTS; ahead++) {
                LongWords.put(slots.byteArray(), offsetOf(slot + ahead), 0);
            }
        }
    }

    void wakeReader() {
        if (sleeper.get() != null) {
            LockSupport.unpark(sleeper.getAndSet(null));
        }
    }

    boolean fitsOneSlot(int entryBytes) {
        return FRAME_HEADER_BYTES + entryBytes <= 1 << slotShift;
    }

    int slotsFor(int entryBytes) {
        return Math.min(slotCount, ((FRAME_HEADER_BYTES + entryBytes - 1) >> slotShift) + 1);
    }

    int indexOf(long slot) {
        return (int) slot & (slotCount - 1);
    }

    int offsetOf(long slot) {
        return indexOf(slot) << slotShift;
    }

    boolean isOversized(int entryBytes) {
        return FRAME_HEADER_BYTES + entryBytes > slots.capacity();
    }

    static UnsafeBuffer atLeast(UnsafeBuffer buffer, int capacityBytes) {
        return buffer.capacity() >= capacityBytes
                ? buffer
                : new UnsafeBuffer(new byte[BitUtil.findNextPositivePowerOfTwo(capacityBytes)]);
    }
}
