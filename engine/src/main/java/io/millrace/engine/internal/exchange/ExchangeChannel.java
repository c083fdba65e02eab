package io.millrace.engine.internal.exchange;

import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.OfferResult;
import io.millrace.ringbuffer.internal.Ring;
import io.millrace.ringbuffer.internal.RingWriter;
import io.millrace.row.internal.FlatRow;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A ring between two of a job's threads. Its writer collects entries, and passes many on one claim. */
public final class ExchangeChannel {
    /** Large enough to make a claim cheap, and small enough to keep the reader busy. */
    static final int BATCH_BYTES = 4096;

    private final Ring ring;
    private final RingWriter writer;
    private final EntryBatch batch = new EntryBatch();

    /** The objects that some entries stand for, in their order. The ring bounds it. */
    private final Queue<Object> attachments = new ConcurrentLinkedQueue<>();

    ExchangeChannel(Ring ring) {
        this.ring = ring;
        this.writer = new RingWriter(ring);
    }

    public Ring ring() {
        return ring;
    }

    void add(int kind, int channel, long value) {
        batch.add(kind, channel, value, null);
    }

    void addRow(int kind, int channel, FlatRow row, long timeNs) {
        batch.add(kind, channel, timeNs, row);
    }

    void addWatermark(int kind, int channel, long watermarkNs, long silenceNs) {
        if (silenceNs != 0) {
            add(ExchangeEvents.SILENCE, 0, silenceNs);
        }
        add(kind, channel, watermarkNs);
    }

    void addWith(int kind, int channel, Object attachment) {
        attachments.add(attachment);
        add(kind, channel, 0);
    }

    /** Takes the object that the reader's current entry stands for. */
    <T> T takeAttachment(Class<T> type) {
        return type.cast(attachments.remove());
    }

    boolean isBatchFull() {
        return batch.lengthBytes() >= BATCH_BYTES;
    }

    /** Waits for room. The ring closes early only on a failure, after which nobody wants the entries. */
    void flush() {
        while (batch.lengthBytes() > 0 && writer.offer(batch, RingWriter.FOREVER_NS) == OfferResult.INTERRUPTED) {
            Thread.interrupted();
        }
        batch.clear();
    }

    void close() {
        flush();
        ring.close();
    }
}
