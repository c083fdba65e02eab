package io.millrace.bench.floor;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.core.io.BackgroundResourceReleaser;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;

/** A Chronicle queue with its default settings, to which one thread at a time appends as many bytes as a journal does for a row of three fields. */
final class BareQueue implements AutoCloseable {
    private static final int FRAME_BYTES = 72;

    private final Bytes<?> frame = Bytes.wrapForRead(ByteBuffer.allocateDirect(FRAME_BYTES));
    private final ChronicleQueue queue;
    private final ExcerptAppender appender;

    BareQueue(Path folder) {
        queue = ChronicleQueue.single(folder.toString());
        appender = queue.createAppender();
        appender.singleThreadedCheckDisabled(true);
        frame.singleThreadedCheckDisabled(true);
    }

    void append() {
        appender.writeBytes(frame);
    }

    @Override
    public void close() {
        appender.close();
        queue.close();
        BackgroundResourceReleaser.releasePendingResources();
    }
}
