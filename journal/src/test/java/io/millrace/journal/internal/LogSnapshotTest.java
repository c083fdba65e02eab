package io.millrace.journal.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogSnapshotTest {
    private static final long SMALL_SEGMENT_BYTES = 4096;

    @TempDir
    Path path;

    private FolderLock lock;
    private JournalFolder folder;

    @BeforeEach
    void lockFolder() throws IOException {
        lock = FolderLock.take(path);
        folder = lock.folder();
    }

    @AfterEach
    void unlockFolder() throws IOException {
        lock.close();
    }

    private static LogOptions options(boolean forces, long segmentBytes, long reserveBytes) {
        return new LogOptions(
                forces, segmentBytes, Long.MAX_VALUE, reserveBytes, (name, work) -> new Thread(work, name));
    }

    /** Each frame has two entries, and holds its own number again and again. */
    private static void append(LogWriter writer, int frames, int words) throws IOException {
        UnsafeBuffer payload = new UnsafeBuffer(new byte[LogWriter.HEADER_BYTES + words * Long.BYTES]);
        for (int i = 0; i < frames; i++) {
            long number = writer.lastSequence() / 2;
            for (int word = 0; word < words; word++) {
                payload.putLong(LogWriter.HEADER_BYTES + word * Long.BYTES, number);
            }
            writer.append(payload.byteArray(), payload.capacity(), 2, 1000 + number);
        }
    }

    private LogPosition write(int frames, long segmentBytes) throws IOException {
        try (LogReader reader = new LogReader(folder, LogPosition.START, ForcedMark.read(folder));
                LogWriter writer = LogWriter.open(
                        folder, options(false, segmentBytes, 0), LogPosition.START, reader.skipToEnd())) {
            append(writer, frames, 4);
            return writer.end();
        }
    }

    private long readAll() throws IOException {
        long frames = 0;
        try (LogReader reader = LogSnapshot.of(folder).reader(LogPosition.START)) {
            for (; reader.next(); frames++) {
                assertThat(reader.firstSequence()).isEqualTo(2 * frames + 1);
                assertThat(reader.timeNs()).isEqualTo(1000 + frames);
                assertThat(reader.buffer().getLong(reader.payloadAt() + reader.payloadLength() - Long.BYTES))
                        .isEqualTo(frames);
            }
        }
        return frames;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void framesComeBackAcrossSegmentsWhileTheyAreWritten(boolean forces) throws IOException {
        try (LogWriter writer =
                LogWriter.open(folder, options(forces, SMALL_SEGMENT_BYTES, 0), LogPosition.START, LogPosition.START)) {
            append(writer, 500, 4);
            assertThat(readAll()).isEqualTo(500);
            append(writer, 2, 400_000);
            assertThat(LogSnapshot.of(folder).end()).isEqualTo(writer.end());
            if (forces) {
                assertThat(ForcedMark.read(folder)).isEqualTo(1004);
            }
        }
        assertThat(readAll()).isEqualTo(502);
        assertThat(folder.segments()).hasSizeGreaterThan(3);
        assertThat(ForcedMark.read(folder)).isEqualTo(1004);
    }

    @Test
    void aSegmentIsAChronicleQueueThatItsOwnTailerReads() throws IOException {
        // Enough documents for a second segment.
        write(1_100_000, LogOptions.MAX_SEGMENT_BYTES / 2);
        assertThat(readAll()).isEqualTo(1_100_000);
        long documents = 0;
        for (long number : folder.segments()) {
            try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(folder.segmentFolder(number))
                            .readOnly(true)
                            .build();
                    ExcerptTailer tailer = queue.createTailer()) {
                long first = tailer.toStart().index();
                long count = 0;
                while (tailer.readBytes(bytes -> {})) {
                    count++;
                }
                documents += count;
                assertThat(tailer.moveToIndex(first + count - 1)).isTrue();
                assertThat(tailer.readBytes(bytes -> {})).isTrue();
                assertThat(tailer.readBytes(bytes -> {})).isFalse();
                assertThat(tailer.toStart().toEnd().index()).isEqualTo(first + count);
            }
        }
        assertThat(documents).isEqualTo(1_100_000 + folder.segments().size());
    }

    @Test
    void filesAreForTheirOwnerAlone() throws IOException {
        write(1, SMALL_SEGMENT_BYTES);
        try (Stream<Path> all = Files.walk(path)) {
            assertThat(all.skip(1).toList())
                    .hasSizeGreaterThan(6)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .as(file.toString())
                            .endsWith("------"));
        }
    }

    @Test
    void everyFlippedBitOfAForcedFrameIsAnErrorThatNamesItsSequences() throws IOException {
        LogPosition before = write(3, LogOptions.MAX_SEGMENT_BYTES);
        Path file = folder.segmentFile(1);
        byte[] sound = Files.readAllBytes(file);
        int frameBytes = Integer.BYTES + Frames.HEADER_BYTES + 4 * Long.BYTES;
        for (int bit = 0; bit < 8 * frameBytes; bit++) {
            byte[] damaged = sound.clone();
            damaged[(int) before.offset() - 2 * frameBytes + bit / 8] ^= (byte) (1 << bit % 8);
            Files.write(file, damaged);
            assertThatThrownBy(this::readAll)
                    .as("bit %d", bit)
                    .isInstanceOf(DamageException.class)
                    .hasMessageContainingAll(file.toString(), "sequences 3 to 4 are lost");
        }
    }

    @Test
    void aSegmentFullOfLookalikesIsRefusedWithoutTryingEach() throws IOException {
        LogPosition end = write(3, LogOptions.MAX_SEGMENT_BYTES);
        ByteBuffer lookalikes = FileHeader.allocate(32 << 20);
        while (lookalikes.hasRemaining()) {
            lookalikes.putInt(16 << 20).putInt(0).putInt(1).putInt(9);
        }
        try (FileChannel file = PrivateFiles.open(folder.segmentFile(1))) {
            PrivateFiles.write(file, lookalikes.flip(), end.offset() - 120);
        }
        assertThatThrownBy(this::readAll).hasMessageContaining("sequences 3 to 6 are lost");
    }

    @Test
    void aZeroedLengthIsNotTakenForTheEnd() throws IOException {
        LogPosition end = write(3, LogOptions.MAX_SEGMENT_BYTES);
        try (FileChannel file = PrivateFiles.open(folder.segmentFile(1))) {
            file.write(ByteBuffer.allocate(4), end.offset() - 120);
        }
        assertThatThrownBy(this::readAll).hasMessageContaining("sequences 3 to 4 are lost");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aMissingSegmentIsNamed(int number) throws IOException {
        for (int i = 0; i < 3; i++) {
            write(5, SMALL_SEGMENT_BYTES);
        }
        PrivateFiles.deleteFolder(folder.segmentFolder(number));
        String loss = folder.segmentFile(number) + " is missing, and sequences " + (10 * number - 9) + " to "
                + 10 * number + " are lost";
        assertThatThrownBy(this::readAll).hasMessageContaining(loss);
        if (number == 2) {
            assertThatThrownBy(() -> LogSnapshot.requireNoGap(folder)).hasMessageContaining(loss);
        }
    }

    @Test
    void aCutAfterTheForcedSequenceIsATornTailAndBeforeItDamage() throws IOException {
        LogPosition forced = write(2, SMALL_SEGMENT_BYTES);
        byte[] mark = Files.readAllBytes(folder.forcedFile());
        LogPosition end = write(5, SMALL_SEGMENT_BYTES);
        Files.write(folder.forcedFile(), mark);
        try (FileChannel file = PrivateFiles.open(folder.segmentFile(2))) {
            file.truncate(end.offset() - 70);
        }
        try (LogReader reader = new LogReader(folder, forced, forced.sequence())) {
            assertThat(reader.skipToEnd().sequence()).isEqualTo(10);
            assertThat(reader.tear()).get().asString().contains("is damaged at byte");
        }
        write(4, SMALL_SEGMENT_BYTES);
        assertThat(readAll()).isEqualTo(9);
        try (FileChannel file = PrivateFiles.open(folder.segmentFile(3))) {
            file.truncate(file.size() - 70);
        }
        assertThatThrownBy(this::readAll)
                .hasMessageContainingAll(folder.segmentFile(3).toString(), "sequences 15 to 18 are lost");
    }

    @Test
    void withNoMarkDamageThatFramesFollowIsNoTornTail() throws IOException {
        LogPosition end = write(3, LogOptions.MAX_SEGMENT_BYTES);
        Files.delete(folder.forcedFile());
        assertThat(readAll()).isEqualTo(3);
        try (FileChannel file = PrivateFiles.open(folder.segmentFile(1))) {
            file.write(ByteBuffer.allocate(4), end.offset() - 120);
        }
        assertThatThrownBy(this::readAll).hasMessageContaining("sequences 3 to 4 are lost");
    }

    @Test
    void aWriterThatWritesNothingLeavesNothing() throws IOException {
        write(1, SMALL_SEGMENT_BYTES);
        write(0, SMALL_SEGMENT_BYTES);
        assertThat(folder.segments()).containsExactly(1L);
    }

    @Test
    void aSecondWriterIsRefusedAtOnce() {
        assertThatThrownBy(() -> FolderLock.take(path.resolve("."))).hasMessageContaining("is in use by a running job");
    }

    @Test
    void aDiskAtItsReserveRefusesTheStart() {
        assertThatThrownBy(() -> LogWriter.open(
                        folder,
                        options(false, SMALL_SEGMENT_BYTES, Long.MAX_VALUE / 2),
                        LogPosition.START,
                        LogPosition.START))
                .hasMessageContainingAll("takes no more input", "down to the reserve");
    }

    @Test
    void everyChangeToASealedFileIsNoticed() throws IOException {
        try (SealedWriter writer = folder.writeCheckpoint(1, new LogPosition(7, 8, 9, 10))) {
            writer.section("a").write(ByteBuffer.wrap(new byte[] {1, 2, 3}));
            writer.section("b").write(ByteBuffer.wrap(new byte[] {4}));
            assertThat(folder.checkpoints()).isEmpty();
            writer.seal();
        }
        JournalFolder.CheckpointName name = folder.checkpoints().get(0);
        try (SealedReader reader = folder.readCheckpoint(name)) {
            assertThat(reader.read("a")).containsExactly(1, 2, 3);
            assertThat(reader.place()).isEqualTo(new LogPosition(7, 8, 9, 10));
        }
        byte[] sound = Files.readAllBytes(folder.checkpointFile(name));
        for (int at = 0; at < sound.length; at++) {
            byte[] flipped = sound.clone();
            flipped[at] ^= 4;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, at))) {
                Files.write(folder.checkpointFile(name), damaged);
                assertThatThrownBy(() -> folder.readCheckpoint(name)).isInstanceOf(DamageException.class);
            }
        }
    }
}
