package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.JournalFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens a journal of format version 1, which every later build has to. It was left by a crash of {@link EveryOperator} with two
 * partitions, 50 rows after a checkpoint at the 250th. Never make it anew, nor the others here.
 */
class StoredFormatTest {
    private final List<Payment> payments = Payment.stream(new Random(41), 400, 6);

    @TempDir
    Path journal;

    private void unpack(String name) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream(name))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = journal.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void itsCheckpointAndItsTailAreRecovered(int partitions) throws IOException {
        unpack("journal-v1.zip");
        Map<String, List<String>> expected = EveryOperator.uninterrupted(payments);
        Map<String, Ledger> ledgers = new HashMap<>();
        // The pipeline's class files, and so its fingerprint, change with the compiler.
        Job job = EveryOperator.of(
                        partitions,
                        false,
                        name -> ledgers.computeIfAbsent(name, unused -> new Ledger(expected.get(name))))
                .start(JobOptions.staged().journal(JournalOptions.in(journal).recomputeTail()));
        assertThat(job.publisher("right").lastPosition()).hasValue(299);
        EveryOperator.feed(job, payments, payments.size());
        job.finish();
        assertThat(EveryOperator.linesOf(ledgers)).isEqualTo(expected);
        assertThat(VersionHistory.read(JournalFolder.open(journal)).version(2).base())
                .as("the checkpoint that it started from")
                .isNotNull();
    }

    @Test
    void itsEntriesStillGiveItsDigests() throws IOException {
        unpack("journal-v1.zip");
        ReplayResult result = Replay.of(journal).verify(EveryOperator.of(1, false, name -> new Ledger()));
        assertThat(result.difference()).isEmpty();
        assertThat(result.rows() - result.uncheckedRows()).isGreaterThan(1000);
    }

    /** Its two partitions had given 1, 2, 11 and 3, 4, 12 by its checkpoint, and then 13, 35 and 21. Its server had both windows' counts. */
    @Test
    void theOffsetsOfPartitionsAndAServersPositionStillHold() throws Exception {
        unpack("partitions-v1.zip");
        ScriptedLogs logs = new ScriptedLogs("t", 2);
        Vault vault = new Vault();
        vault.setPosition("millrace-out+put-f6137a3452f225b7", "v1 sequence 12 row 1");
        logs.rows(1, 22).end();
        counting(logs, vault)
                .start(JobOptions.staged().journal(JournalOptions.in(journal).recomputeTail()))
                .awaitEnd();
        assertThat(logs.resumedAt).isCompletedWithValue(Map.of(0, 5L, 1, 4L));
        assertThat(logs.resumedIn).isEmpty();
        assertThat(vault.column("n")).containsExactly(2L, 1L);
    }

    /** It had a@0=5 and a@40=9, and then a heartbeat at 50, for which the release filled no gap. */
    @Test
    void aCorrectedAnswerIsPutDownToTheEarlierReleaseAndTheJobGoesOn() throws IOException {
        unpack("gap-fill-v1.zip");
        Pipeline pipeline = Pipeline.named("gaps");
        Collected out = new Collected();
        GapFill.over(GapFill.windows(pipeline, tumbling(ofSeconds(10)), 1), 1).to("out", out);
        assertThat(Replay.of(journal).verify(pipeline).difference())
                .get()
                .asString()
                .contains("An earlier release computed the recorded rows");

        try (Job job = pipeline.start(JobOptions.inline().journal(JournalOptions.in(journal)))) {
            Events.publish(job.publisher("in"), "a@70=2");
            job.publisher("in").advanceWatermark(80_000_000_000L);
        }
        assertThat(out.lines()).containsExactly("60 a 9", "70 a 9", "80 a 2");
        assertThat(VersionHistory.read(JournalFolder.open(journal)).versions())
                .extracting(PipelineVersion::isOfEarlierRelease)
                .containsExactly(true, false);
    }

    private static Pipeline counting(ScriptedLogs logs, Vault vault) {
        Pipeline pipeline = Pipeline.named("logs");
        pipeline.input("in", logs, EventTime.of("ts"))
                .keyBy()
                .window(tumbling(ofSeconds(10)))
                .aggregate(count().as("n"))
                .to("out put", Sink.committingTo(vault));
        return pipeline;
    }
}
