package io.millrace.bench.floor;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.core.io.BackgroundResourceReleaser;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;

/** A Chronicle queue with its default settings, to which one thread at a time appends. */
final class BareQueue implements AutoCloseable {
    private static final int FRAME_BYTES = 72;

    private final Bytes<?> frame = Bytes.wrapForRead(ByteBuffer.allocateDirect(FRAME_BYTES));
    private final Bytes<?> payment = Bytes.elasticByteBuffer(FRAME_BYTES);
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;

    BareQueue(Path folder) {
        queue = ChronicleQueue.single(folder.toString());
        appender = queue.createAppender();
        appender.singleThreadedCheckDisabled(true);
        frame.singleThreadedCheckDisabled(true);
    }

    /** Appends as many bytes as a journal does for a row of three numbers. */
    void append() {
        appender.writeBytes(frame);
    }

    void append(long timeNs, String card, long cents) {
        payment.clear().writeLong(timeNs).writeLong(cents).write8bit(card);
        appender.writeBytes(payment);
    }

    @Override
    public void close() {
        appender.close();
        queue.close();
        payment.releaseLast();
        BackgroundResourceReleaser.releasePendingResources();
    }
}
