package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A checkpoint says how it was written, and one that this build can't read is refused and left as it is. */
class LayoutVersionTest {
    private static final Schema ROWS = Schema.builder().int64("k").int64("v").build();
    private static final String LAYOUT = "running";
    private static final int FORMAT_VERSION = 12;
    private static final int HEADER_CRC = 60;

    private final List<String> results = new ArrayList<>();

    @TempDir
    Path journal;

    @BeforeEach
    void leaveACheckpoint() {
        run(1, "a", "b", 5);
    }

    @Test
    void onlyCheckpointsAndVersionsHaveLeftFormatVersionOne() throws IOException {
        assertThat(formatVersionOf(checkpoint())).isEqualTo(2);
        assertThat(formatVersionOf(journal.resolve("millrace-journal"))).isEqualTo(1);
        assertThat(formatVersionOf(journal.resolve("versions/000001.version"))).isEqualTo(2);
    }

    @Test
    void aggregatesAreKnownByTheirCallsAndNotByTheirResultsNames() {
        run(2, "b", "a", 7);
        assertThat(results)
                .containsExactly("{\"k\":1,\"a\":5,\"b\":1,\"again\":5}", "{\"k\":1,\"b\":12,\"a\":2,\"again\":12}");
    }

    @Test
    void aLaterLayoutIsRefused() throws IOException {
        assertRefused(
                file -> file.putInt(placeOfLayout(file) + LAYOUT.length(), 99),
                "has version 99 of the layout 'running'");
    }

    @Test
    void anUnknownLayoutIsRefused() throws IOException {
        assertRefused(file -> file.put(placeOfLayout(file), (byte) 'c'), "of the layout 'cunning'");
    }

    @Test
    void aLaterFormatIsRefused() throws IOException {
        assertRefused(
                file -> file.put(FORMAT_VERSION, (byte) 3), "has format version 3, and this release reads 1 to 2");
    }

    private void assertRefused(Consumer<ByteBuffer> change, String words) throws IOException {
        byte[] bytes = Files.readAllBytes(checkpoint());
        change.accept(ByteBuffer.wrap(bytes));
        seal(bytes, HEADER_CRC);
        seal(bytes, bytes.length - Integer.BYTES);
        Files.write(checkpoint(), bytes);

        assertThatThrownBy(() -> run(1, "a", "b", 7))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll(words, "open it with a later release");
        assertThat(checkpoint()).hasBinaryContent(bytes);
        assertThat(results).hasSize(1);
    }

    private void run(int partitions, String sumName, String countName, long value) {
        Pipeline pipeline = Pipeline.named("layouts");
        pipeline.input("in", ROWS)
                .keyBy("k")
                .partitions(partitions)
                .aggregate(sum("v").as(sumName), count().as(countName), sum("v").as("again"))
                .named("total")
                .to("out", row -> results.add(row.toString()));
        try (Job job = pipeline.start(JobOptions.staged().journal(journal))) {
            Publisher in = job.publisher("in");
            in.row().set(ROWS.longField("k"), 1).set(ROWS.longField("v"), value);
            in.publish();
        }
    }

    private Path checkpoint() throws IOException {
        try (Stream<Path> files = Files.list(journal.resolve("checkpoints"))) {
            return files.max(Path::compareTo).orElseThrow();
        }
    }

    private static int formatVersionOf(Path file) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt(FORMAT_VERSION);
    }

    private static int placeOfLayout(ByteBuffer file) {
        return new String(file.array(), ISO_8859_1).lastIndexOf(LAYOUT);
    }

    /** Puts the checksum of all that lies before a place there. */
    private static void seal(byte[] bytes, int at) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, at);
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(at, (int) crc.getValue());
    }
}
