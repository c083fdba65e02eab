package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.tooling.DiscardedJournals;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.OutputPlan;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A journaled run replaces or cuts a file only with consent. */
class OutputConsentTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeInput() throws IOException {
        Files.writeString(folder.resolve("in.csv"), "k,v\na,1\nb,2\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.csv", "out.jsonl", "out.csv.gz"})
    void aNewJournalNamesEachFileThatItWouldReplace(String name) throws IOException {
        Path out = folder.resolve(name);
        Path bad = Files.writeString(folder.resolve("bad.jsonl"), "{}\n");
        assertThat(run("SELECT k FROM t", "first", out).exit()).isZero();
        byte[] before = Files.readAllBytes(out);

        Ran refused = run("SELECT v FROM t", "second", out, "--dead-letter", bad);

        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains(out + " is not empty", bad + " is not empty", "--allow-loss");
        assertThat(out).hasBinaryContent(before);
        assertThat(bad).hasContent("{}");
        assertThat(run("SELECT v FROM t", "second", out, "--allow-loss").exit()).isZero();
        assertThat(Ran.command("run", "SELECT * FROM t", out).out()).isEqualTo("{\"v\":1}\n{\"v\":2}\n");
    }

    @Test
    void aRunWithNoJournalOverwrites() throws IOException {
        Path out = Files.writeString(folder.resolve("out.csv"), "old\n1\n");

        assertThat(Ran.command("run", "SELECT k FROM t", folder.resolve("in.csv"), "--output", out)
                        .exit())
                .isZero();

        assertThat(out).hasContent("k\na\nb\n");
    }

    @Test
    void newColumnsOrANewFormatAreRefusedOrBeginTheFileAnew() throws IOException {
        Path out = folder.resolve("out.csv");
        feed("k,v\na,1\n", "SELECT k FROM t", out);

        assertThat(feed("k,v\nb,2\n", "SELECT k, v FROM t", out).err()).contains("other columns or another format");
        assertThat(feed("k,v\nb,2\n", "SELECT k FROM t", out, "--output-format", "jsonl")
                        .exit())
                .isEqualTo(2);
        assertThat(out).hasContent("k\na\n");

        assertThat(feed("k,v\nb,2\n", "SELECT k, v FROM t", out, "--allow-loss").exit())
                .isZero();
        assertThat(out).hasContent("k,v\n");
        assertThat(feed("k,v\nb,2\n", "SELECT v FROM t", out).exit())
                .as("a header alone is no loss")
                .isZero();
        assertThat(out).hasContent("v\n");
    }

    @Test
    void oneRefusalNamesTheStateAndTheFile() {
        Path out = folder.resolve("out.csv");
        feed("k,v\na,1\n", "SELECT k, sum(v) AS total FROM t GROUP BY k", out);

        Ran refused = feed("k,v\na,1\n", "SELECT v, max(k) AS top FROM t GROUP BY v", out);

        assertThat(refused.err())
                .contains("doesn't fit this pipeline", out + " would be replaced")
                .containsOnlyOnce("--allow-loss");
        assertThat(out).hasContent("k,total\na,1\n");
    }

    @Test
    void plainTextDoesNotFollowJsonLines() throws IOException {
        Path out = folder.resolve("out");
        String cat = "cat " + folder.resolve("in.csv");
        Path journal = folder.resolve("journal");
        assertThat(Ran.command("run", cat + " > " + out, "--journal", journal).exit())
                .isZero();

        Ran text = Ran.command("run", cat + " | each { r -> echo $r.k } > " + out, "--journal", journal);

        assertThat(text.err()).contains("other columns or another format");
    }

    @Test
    void whatWasAddedByHandIsNotCutInSilence() throws IOException {
        Path out = folder.resolve("out.csv");
        run("SELECT k FROM t", "journal", out);
        Files.writeString(out, "mine\n", StandardOpenOption.APPEND);

        assertThat(run("SELECT k FROM t", "journal", out).err()).contains("would lose what has been added");
        assertThat(out).hasContent("k\na\nb\nmine\n");

        assertThat(run("SELECT k FROM t", "journal", out, "--allow-loss").exit())
                .isZero();
        assertThat(out).hasContent("k\na\nb\n");
    }

    @Test
    void noFileIsReplacedIfAnotherCantBeOpened() throws IOException {
        Path late = Files.writeString(folder.resolve("bad.jsonl"), "{}\n");
        Path out = Files.writeString(folder.resolve("out.csv"), "old\n");

        assertThat(run("SELECT k FROM t", "a", folder.resolve("no/out.csv"), "--dead-letter", late, "--allow-loss")
                        .exit())
                .isNotZero();
        assertThat(run("SELECT k FROM t", "b", out, "--dead-letter", folder.resolve("no/bad.jsonl"), "--allow-loss")
                        .exit())
                .isNotZero();

        assertThat(late).hasContent("{}");
        assertThat(out).hasContent("old");
    }

    @Test
    void aPlanAsksWhileTheJobRunsAndADiscardedJournalStaysWhole() throws Exception {
        Path out = folder.resolve("out.csv");
        Path journal = folder.resolve("journal");
        try (Job job = copying(out, "a").start(JobOptions.inline().journal(journal))) {
            job.publisher("in").publish();

            assertThat(OutputPlan.losses(journal, copying(out, "a").graph(), Map.of()))
                    .isEmpty();
            assertThat(OutputPlan.losses(journal, copying(out, "a", "b").graph(), Map.of()))
                    .singleElement()
                    .asString()
                    .contains("other columns");
            assertThat(OutputPlan.losses(
                            folder.resolve("new"), copying(out, "a").graph(), Map.of()))
                    .singleElement()
                    .asString()
                    .contains("is not empty");
            assertThatThrownBy(() -> DiscardedJournals.moveAside(journal)).hasMessageContaining("in use");
        }

        Path aside = DiscardedJournals.moveAside(journal).orElseThrow();

        assertThat(journal).doesNotExist();
        assertThat(JournalReader.of(aside).summary().lastSequence()).isEqualTo(1);
        assertThat(DiscardedJournals.moveAside(journal)).isEmpty();
    }

    private static Pipeline copying(Path out, String... columns) {
        Schema.Builder schema = Schema.builder();
        Stream.of(columns).forEach(schema::string);
        Pipeline pipeline = Pipeline.named("copy");
        pipeline.input("in", schema.build()).to("out", FileSinks.to(out, FileFormat.CSV, WriteOptions.defaults()));
        return pipeline;
    }

    private Ran run(String query, String journal, Path out, Object... more) {
        return Ran.command(Stream.concat(
                        Stream.of(
                                "run",
                                query,
                                folder.resolve("in.csv"),
                                "--journal",
                                folder.resolve(journal),
                                "--output",
                                out),
                        Stream.of(more))
                .toArray());
    }

    private Ran feed(String rows, String query, Path out, Object... more) {
        return Ran.withInput(
                rows,
                Stream.concat(
                                Stream.of("run", query, "--journal", folder.resolve("journal"), "--output", out),
                                Stream.of(more))
                        .toArray());
    }
}
