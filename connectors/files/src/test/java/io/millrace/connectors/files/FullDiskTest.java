package io.millrace.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.DurableSink;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.BufferedSink;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A limit on the size of a process's files makes a write stop halfway, as a full disk does. */
class FullDiskTest {
    private static final Schema SCHEMA =
            Schema.builder().int64("id").string("text").build();
    private static final List<String> FILES = List.of("plain.csv", "plain.csv.gz", "journaled.csv", "journaled.csv.gz");

    @Test
    void leavesWholeRowsAndCountsJustThose(@TempDir Path folder) throws Exception {
        Process writer = new ProcessBuilder(
                        "bash",
                        "-c",
                        "ulimit -f 400 && exec \"$@\"",
                        "bash",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FullDiskTest.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<Long> counts = writer.inputReader(UTF_8).lines().map(Long::valueOf).toList();

        assertThat(writer.waitFor()).isZero();
        for (int i = 0; i < FILES.size(); i++) {
            String expected = LongStream.range(0, counts.get(i))
                    .mapToObj(id -> id + "," + textOf(id) + "\n")
                    .collect(Collectors.joining("", "id,text\n", ""));
            assertThat(counts.get(i)).isGreaterThan(1000);
            assertThat(read(folder.resolve(FILES.get(i))).equals(expected))
                    .as(FILES.get(i))
                    .isTrue();
        }
    }

    /** Writes each file until that fails, and prints how many rows count as written. */
    public static void main(String[] args) throws Exception {
        for (String name : FILES) {
            Sink sink = FileSinks.to(Path.of(args[0], name), FileFormat.CSV, WriteOptions.defaults());
            System.out.println(name.startsWith("plain") ? rowsOutOfJob(sink) : rowsOutOf((DurableSink) sink));
        }
    }

    private static long rowsOutOfJob(Sink sink) {
        Pipeline pipeline = Pipeline.named("full");
        pipeline.input("rows", SCHEMA).to("file", sink);
        Job job = pipeline.start(JobOptions.staged());
        assertThatThrownBy(() -> {
                    try (job) {
                        Publisher rows = job.publisher("rows");
                        for (long id = 0; id < 1_000_000; id++) {
                            fill(rows.row(), id);
                            rows.publish();
                        }
                    }
                })
                .hasMessageContaining("can't write");
        return job.metrics().rowsOut();
    }

    /** The limit would stop a real journal first. */
    private static long rowsOutOf(DurableSink sink) throws Exception {
        sink.openAt(SCHEMA, null);
        long taken = 0;
        try {
            for (; taken < 1_000_000; taken++) {
                sink.accept(fill(SCHEMA.newRow(), taken));
            }
        } catch (IOException full) {
            sink.close();
        }
        return taken - ((BufferedSink) sink).takeLostRows();
    }

    private static RowWriter fill(RowWriter row, long id) {
        return row.set(SCHEMA.longField("id"), id).set(SCHEMA.stringField("text"), textOf(id));
    }

    private static String textOf(long id) {
        return "x" + Long.toHexString(new SplittableRandom(id).nextLong());
    }

    private static String read(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                InputStream text = file.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes) {
            return new String(text.readAllBytes(), UTF_8);
        }
    }
}
