package io.millrace.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.millrace.ringbuffer.WaitStrategy;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.OfferResult;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.ringbuffer.internal.RingReader;
import io.millrace.ringbuffer.internal.RingWriter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** What a ring promises its writers and its reader. Each test has two threads, so that two cores can run it. */
public final class RingStress {

    private static final int SLOT_BYTES = 32;

    private RingStress() {}

    /** A frame of several slots appears one slot at a time, and must be read whole or not at all. */
    @JCStressTest
    @Outcome(
            id = {"0, 0", "3, 111"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "A part of a frame, or stale bytes")
    @State
    public static class WholeFrames {
        private final Ring ring = new Ring(4, SLOT_BYTES, true, WaitStrategy.SPINNING);
        private final RingWriter writer = new RingWriter(ring);
        private final RingReader reader = new RingReader(ring, 0);
        private final EntryBatch batch = new EntryBatch();

        public WholeFrames() {
            for (long value = 1; value <= 100; value *= 10) {
                batch.add(0, 0, value, null);
            }
        }

        @Actor
        public void write() {
            writer.offer(batch, 0);
        }

        @Actor
        public void read(JJ_Result countAndSum) {
            while (reader.next()) {
                countAndSum.r1++;
                countAndSum.r2 += valueOf(reader);
            }
        }
    }

    /** Two writers claim at once. */
    @JCStressTest
    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An entry was lost or overwritten")
    @State
    public static class TwoWriters {
        private final Ring ring = new Ring(2, SLOT_BYTES, true, WaitStrategy.SPINNING);
        private final RingWriter one = new RingWriter(ring);
        private final RingWriter two = new RingWriter(ring);

        @Actor
        public void writeOne() {
            one.offer(0, 0, 1, null, 0);
        }

        @Actor
        public void writeTwo() {
            two.offer(0, 0, 2, null, 0);
        }

        @Arbiter
        public void read(JJ_Result values) {
            RingReader reader = new RingReader(ring, 0);
            values.r1 = reader.next() ? valueOf(reader) : -1;
            values.r2 = reader.next() ? valueOf(reader) : -1;
        }
    }

    /** A writer must not reuse the slot of an entry that the reader still holds. */
    @JCStressTest
    @Outcome(
            id = {"1, 0", "1, 2"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "The first entry was overwritten while it was read")
    @State
    public static class SlotReuse {
        private final Ring ring = new Ring(1, SLOT_BYTES, false, WaitStrategy.SPINNING);
        private final RingWriter writer = new RingWriter(ring);
        private final RingReader reader = new RingReader(ring, 0);

        public SlotReuse() {
            writer.offer(0, 0, 1, null, 0);
        }

        @Actor
        public void write() {
            writer.offer(0, 0, 2, null, 0);
        }

        @Actor
        public void read(JJ_Result values) {
            values.r1 = reader.next() ? valueOf(reader) : 0;
            values.r2 = reader.next() ? valueOf(reader) : 0;
        }
    }

    /** An entry that is accepted is read, however the offer and the close fall. */
    @JCStressTest
    @Outcome(
            id = {"0, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An accepted entry was lost, or a refused one was read")
    @State
    public static class CloseWithOneProducer {
        private final Ring ring = new Ring(2, SLOT_BYTES, false, WaitStrategy.SPINNING);
        private final RingWriter writer = new RingWriter(ring);
        private final RingReader reader = new RingReader(ring, 0);

        @Actor
        public void write(II_Result result) {
            result.r1 = writer.offer(0, 0, 1, null, 0) == OfferResult.ACCEPTED ? 1 : 0;
        }

        @Actor
        public void close(II_Result result) {
            result.r2 = closeAndDrain(ring, reader);
        }
    }

    /** The same where the claim itself is the fence. */
    @JCStressTest
    @Outcome(
            id = {"0, 0", "1, 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN, desc = "An accepted entry was lost, or a refused one was read")
    @State
    public static class CloseWithManyProducers {
        private final Ring ring = new Ring(2, SLOT_BYTES, true, WaitStrategy.SPINNING);
        private final RingWriter writer = new RingWriter(ring);
        private final RingReader reader = new RingReader(ring, 0);

        @Actor
        public void write(II_Result result) {
            result.r1 = writer.offer(0, 0, 1, null, 0) == OfferResult.ACCEPTED ? 1 : 0;
        }

        @Actor
        public void close(II_Result result) {
            result.r2 = closeAndDrain(ring, reader);
        }
    }

    private static int closeAndDrain(Ring ring, RingReader reader) {
        ring.close();
        int entries = 0;
        while (!reader.isDrained()) {
            entries += reader.next() ? 1 : 0;
        }
        return entries;
    }

    private static long valueOf(RingReader reader) {
        return RingEntries.value(reader.buffer(), reader.offset());
    }
}
