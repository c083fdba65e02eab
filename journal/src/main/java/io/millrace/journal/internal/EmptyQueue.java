package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;

/**
 * The files of a Chronicle queue of one cycle, whose one document is a segment's header. Chronicle lays them out once for a log, and each segment
 * starts as a copy, since opening a queue makes some 70 KB of garbage. One thread owns it.
 */
final class EmptyQueue {
    private static final int BLOCK_BYTES = 1 << 20;

    private final JournalFolder folder;
    private final ByteBuffer cycle;
    private final ByteBuffer metadata;

    /** Where only zeroes follow, which stay a hole. */
    private final int metadataUsedBytes;

    private EmptyQueue(JournalFolder folder, byte[] cycle, byte[] metadata) {
        this.folder = folder;
        this.cycle = ByteBuffer.wrap(cycle);
        this.metadata = ByteBuffer.wrap(metadata);
        int usedBytes = metadata.length - 1;
        while (usedBytes > 0 && metadata[usedBytes - 1] == 0) {
            usedBytes--;
        }
        this.metadataUsedBytes = usedBytes;
    }

    /** It works in the folder of a segment that is yet to be made, and removes that again. */
    static EmptyQueue layOut(JournalFolder folder, long number) throws IOException {
        Path path = folder.segmentFolder(number);
        PrivateFiles.createFolder(path);
        int cycleBytes;
        try (SingleChronicleQueue queue = SingleChronicleQueueBuilder.binary(path)
                        .rollCycle(RollCycles.FAST_DAILY)
                        .timeProvider(() -> 0)
                        .blockSize(BLOCK_BYTES)
                        .syncMode(SyncMode.NONE)
                        .checkInterrupts(false)
                        .build();
                ExcerptAppender appender = queue.createAppender()) {
            appender.writeBytes(Bytes.wrapForRead(headerOf(folder, number)));
            cycleBytes = (int) Objects.requireNonNull(appender.wire()).bytes().writePosition();
        }
        byte[] cycle = Arrays.copyOf(Files.readAllBytes(path.resolve(JournalFolder.CYCLE_FILE)), cycleBytes);
        byte[] metadata = Files.readAllBytes(path.resolve(JournalFolder.METADATA_FILE));
        PrivateFiles.deleteFolder(path);
        return new EmptyQueue(folder, cycle, metadata);
    }

    /** Where a segment's first frame goes. */
    int lengthBytes() {
        return cycle.capacity();
    }

    /** Fills a segment's new file, and writes the queue's other file into its folder. */
    void copyTo(long number, Path path, FileChannel file) throws IOException {
        cycle.clear().put(lengthBytes() - FileHeader.BYTES, headerOf(folder, number));
        PrivateFiles.write(file, cycle, 0);
        try (FileChannel other = PrivateFiles.open(path.resolve(JournalFolder.METADATA_FILE))) {
            int last = metadata.capacity() - 1;
            PrivateFiles.write(other, metadata.clear().limit(metadataUsedBytes), 0);
            PrivateFiles.write(other, metadata.clear().position(last), last);
        }
    }

    private static byte[] headerOf(JournalFolder folder, long number) {
        return new FileHeader(FileHeader.Kind.SEGMENT, folder.id(), new LogPosition(0, 0, number, 0)).toBytes();
    }
}
