package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.cli.internal.terminal.ProgressLine;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.connectors.files.FileFormat;
import io.millrace.connectors.files.FileSinks;
import io.millrace.connectors.files.WriteOptions;
import io.millrace.engine.EventTime;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.Aggregates;
import io.millrace.query.Query;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalCommandsTest {
    private static final String ROWS = "ts,card,amount\n1,a,10\n2,b,70\n3,a,50\n11,a,5\n12,b,90\n21,b,1\n";

    @TempDir
    Path folder;

    private Path input;
    private Path journal;

    /** A pipeline that only Java can spell. */
    static final class Doubling {
        static final Schema SCHEMA =
                Schema.builder().string("card").int64("amount").build();

        static Pipeline twice() {
            return times(2);
        }

        static Pipeline thrice() {
            return times(3);
        }

        private static Pipeline times(long factor) {
            LongField amount = SCHEMA.longField("amount");
            Pipeline pipeline = Pipeline.named("doubling");
            RowStream in = pipeline.input("in", SCHEMA);
            in.map(SCHEMA, (row, out) -> out.set(amount, factor * row.get(amount)))
                    .to("scaled", row -> {});
            in.keyBy("card").aggregate(Aggregates.count().as("n")).to("counts", row -> {});
            return pipeline;
        }
    }

    @BeforeEach
    void writeInput() throws IOException {
        input = Files.writeString(folder.resolve("in.csv"), ROWS);
        journal = folder.resolve("journal");
    }

    private static String totals(String aggregate, int threshold) {
        return "SELECT card, " + aggregate + " AS x FROM t GROUP BY card, TumblingWindow('10s') HAVING " + aggregate
                + " > " + threshold + " WITH (TIMESTAMP='ts', TIMEUNIT='s')";
    }

    private Ran run(String query, Object... more) {
        return Ran.command(Stream.concat(Stream.of("run", query, input, "--journal", journal), Stream.of(more))
                .toArray());
    }

    private Ran csv(Object... args) {
        return Ran.command(Stream.concat(Stream.of(args), Stream.of("--output-format", "csv"))
                .toArray());
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> content = new TreeMap<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                content.put(file, Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return content;
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.csv", "out.jsonl.gz"})
    void runningAFinishedJobAgainChangesNothing(String name) throws IOException {
        assertThat(run(totals("sum(amount)", 0), "--output", folder.resolve(name))
                        .exit())
                .isZero();
        Map<Path, String> before = files();
        Ran again = run(totals("sum(amount)", 0), "--output", folder.resolve(name), "--partitions", 2);
        assertThat(again.err()).contains("going on after sequence 7").endsWith("6 rows in, 5 out, 0 late, 0 bad\n");
        assertThat(files()).isEqualTo(before);
        assertThat(Ran.command("run", "SELECT x FROM t WHERE x > 80", folder.resolve(name))
                        .out())
                .isEqualTo("{\"x\":90}\n");
    }

    @Test
    void aChangedQueryInputOrOutputIsRefusedAndNothingIsTouched() throws IOException {
        Path output = folder.resolve("out.csv");
        run(totals("sum(amount * 2)", 0), "--output", output);
        Map<Path, String> before = files();
        assertThat(run(totals("max(amount * 2)", 0), "--output", output)).satisfies(ran -> {
            assertThat(ran.exit()).isEqualTo(2);
            assertThat(ran.err()).contains("sum(amount * 2)", "max(amount * 2)", "--rebuild");
        });
        assertThat(run(totals("sum(amount * 3)", 0), "--output", output).exit()).isEqualTo(2);
        Files.writeString(input, ROWS.replace("3,a,50", "3,a,51"));
        assertThat(run(totals("sum(amount * 2)", 0), "--output", output)).satisfies(ran -> {
            assertThat(ran.exit()).isEqualTo(1);
            assertThat(ran.err()).contains("has changed", "in.csv line 7");
        });
        Files.writeString(input, ROWS);
        assertThat(files()).isEqualTo(before);
        Files.writeString(output, "card,x\nmine\n");
        assertThat(run(totals("sum(amount * 2)", 0), "--output", output).err())
                .contains("doesn't start with the", "name a new file");
        assertThat(output).hasContent("card,x\nmine\n");
    }

    @Test
    void aBadRowIsSkippedByItsSequence() throws IOException {
        Files.writeString(input, ROWS.replace("3,a,50", "3,a"));
        Path output = folder.resolve("out.csv");
        for (int tries = 0; tries < 2; tries++) {
            assertThat(run(totals("sum(amount)", 5), "--output", output).err()).contains("line 4", "--skip 3");
        }
        assertThat(run(totals("sum(amount)", 5), "--output", output, "--skip", 3)
                        .err())
                .endsWith("6 rows in, 3 out, 0 late, 1 bad\n");
        assertThat(output).hasContent("card,x\na,10\nb,70\nb,90\n");
        assertThat(csv("replay", journal).out()).isEqualTo(Files.readString(output));
        assertThat(Ran.command("journal", "dump", journal, "--from", 3, "--until", 3)
                        .out())
                .contains("\"kind\":\"skipped unreadable\"", "\"position\":4");
    }

    @Test
    void aStreamKeepsTheJournalsSchema() {
        String query = "SELECT code FROM t ";
        Pipeline stopped = Pipeline.named("query");
        Query.parse(query)
                .addTo(stopped, Schema.builder().string("code").build())
                .to("output", row -> {});
        try (Job job = stopped.start(JobOptions.inline().journal(journal))) {
            job.publisher("t").publish();
        }
        Ran again = Ran.withInput("code\n7\n", "run", query, "--journal", journal);
        assertThat(again.err()).contains("A stream can't be read again");
        assertThat(again.out()).endsWith("{\"code\":\"7\"}\n");
    }

    @Test
    void replayPrintsVerifiesBackTestsAndDiffsAcrossADeploy() throws IOException {
        Files.writeString(input, ROWS.replace("12,b,90", "12,b"));
        run(totals("sum(amount)", 55), "--checkpoint-every", "1h");
        assertThat(run(totals("sum(amount)", 0), "--skip", 5).err()).contains("did not stop cleanly");
        assertThat(run(totals("sum(amount)", 55), "--skip", 5).exit()).isZero();
        assertThat(run(totals("max(amount)", 0), "--rebuild").out()).isEmpty();

        assertThat(csv("replay", journal).out()).isEqualTo("card,x\na,60\nb,70\n");
        assertThat(csv("replay", journal, "--from", 5).out()).isEqualTo("card,x\n");
        assertThat(Ran.command("replay", journal, "--verify").err())
                .isEqualTo("sequences 1 to 7: 2 rows match the live run\n");
        assertThat(csv(
                                "replay",
                                journal,
                                "--query",
                                "SELECT amount FROM anything WHERE card = 'a'",
                                "--ids",
                                "--event-time",
                                "--until",
                                "1970-01-01 00:00:10")
                        .out())
                .isEqualTo("id,sequence,revision,amount\n1,1,0,10\n2,3,0,50\n");
        assertThat(csv(
                                "replay",
                                journal,
                                "--query",
                                totals("sum(amount)", 65).replace("> 65", "> 65 OR sum(amount) = 5"),
                                "--diff")
                        .out())
                .isEqualTo("change,card,x\nlost,a,60\ngained,a,5\n");
    }

    @Test
    void infoStateAndCheckExplainAFolder() throws IOException {
        run(totals("sum(amount)", 0));
        assertThat(Ran.command("journal", "info", journal).out())
                .contains(
                        "sequences 1 to 7",
                        "checkpoint at sequence 7",
                        totals("sum(amount)", 0),
                        "(ts NUMBER(38, 9), card STRING, amount NUMBER(38, 9))");
        assertThat(Ran.command("journal", "state", journal, "--at", 3, "--key", "a")
                        .out())
                .isEqualTo(
                        "{\"step\":\"window\",\"key\":{\"card\":\"a\"},\"state\":\"row\",\"value\":{\"card\":\"a\",\"window_start\":\"1970-01-01T00:00:00Z\",\"window_end\":\"1970-01-01T00:00:10Z\",\"x\":60}}\n");
        assertThat(Ran.command("journal", "state", journal, "--at", 4).out().lines())
                .hasSize(1);
        assertThat(Ran.command("journal", "check", journal).out()).contains("is sound: sequences 1 to 7, 1 checkpoint");
        Path segment = JournalFolder.open(journal).segmentFile(1);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[bytes.length - 20] ^= 1;
        Files.write(segment, bytes);
        assertThat(Ran.command("journal", "check", journal)).satisfies(ran -> {
            assertThat(ran.exit()).isEqualTo(1);
            assertThat(ran.err()).contains(segment + " is damaged", "7 ");
        });
    }

    @Test
    void aJavaPipelineIsLoadedFromItsClass() {
        try (Job job = Doubling.twice().start(JobOptions.inline().journal(journal))) {
            Publisher in = job.publisher("in");
            in.row().setValue(Doubling.SCHEMA.field("card"), "a").setValue(Doubling.SCHEMA.field("amount"), 5);
            in.publish();
        }
        String twice = Doubling.class.getName() + "#twice";
        String thrice = Doubling.class.getName() + "#thrice";
        assertThat(Ran.command("replay", journal).err()).contains("is written in Java");
        assertThat(Ran.command("replay", journal, "--pipeline", Doubling.class.getName())
                        .err())
                .contains("CLASS#method");
        assertThat(Ran.command("replay", journal, "--pipeline", twice).out())
                .isEqualTo(
                        "{\"sink\":\"scaled\",\"card\":null,\"amount\":10}\n{\"sink\":\"counts\",\"card\":\"a\",\"n\":1}\n");
        assertThat(Ran.command("replay", journal, "--pipeline", twice, "--verify")
                        .exit())
                .isZero();
        assertThat(Ran.command("replay", journal, "--pipeline", thrice, "--verify"))
                .satisfies(ran -> {
                    assertThat(ran.exit()).isEqualTo(1);
                    assertThat(ran.err()).contains("'scaled'", "at sequence 1", "15");
                });
        assertThat(csv("replay", journal, "--pipeline", twice, "--back-test", thrice, "--diff", "--sink", "scaled")
                        .out())
                .isEqualTo("change,card,amount\nlost,,10\ngained,,15\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "replay J --diff|needs a pipeline",
                "replay J --speed fast|such as 10x",
                "replay J --from yesterday|give a sequence",
                "replay J --from 99|holds sequences 1 to 7",
                "replay J --sink nope|has no sink",
                "replay J/log|is no journal",
                "journal info J/none|no journal folder",
                "journal|subcommand",
                "replay J --from 5 --until 2|earlier bound first",
                "journal state J --at 99|ends at sequence 7",
                "replay J -f J/none|no such file"
            })
    void misuseNamesItsFix(String arguments, String fix) {
        run(totals("sum(amount)", 0));
        Ran ran = Ran.command(
                (Object[]) arguments.replace("J", journal.toString()).split(" ", -1));
        assertThat(ran.exit()).isNotZero();
        assertThat(ran.err()).contains(fix);
    }

    @Test
    void progressShowsOnATerminalOnceARunHasTakenASecond() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        AtomicLong nowNs = new AtomicLong();
        try (ProgressLine line = new ProgressLine(
                new Terminal(
                        InputStream.nullInputStream(),
                        err,
                        new PrintStream(err, true, StandardCharsets.UTF_8),
                        false,
                        false,
                        true),
                true,
                nowNs::get)) {
            line.at(0, 200);
            nowNs.set(TimeUnit.SECONDS.toNanos(1));
            line.at(50, 200);
            line.at(51, 200);
        }
        assertThat(err.toString(StandardCharsets.UTF_8).replace("\r\u001b[K", "|"))
                .isEqualTo("|sequence 50 of 200 (25%)|");
    }

    /** A run of format version 1 that was killed after its fifth row, one past a checkpoint. Never make it anew. */
    @Test
    void aStoredRunOfTheFirstFormatGoesOn() throws IOException {
        Zips.unpack("run-v1.zip", folder);
        Ran ran = run(totals("sum(amount * 2)", 0), "--output", folder.resolve("out.csv"));
        assertThat(ran.err()).contains("going on after sequence 5").endsWith("6 rows in, 5 out, 0 late, 0 bad\n");
        assertThat(folder.resolve("out.csv")).hasContent("card,x\na,120\nb,140\na,10\nb,180\nb,2\n");
        assertThat(Ran.command("replay", journal, "--verify").err()).endsWith("5 rows match the live run\n");
    }

    @Test
    void aRecordPastTheRowLimitDoesNotLookLikeAChange() throws IOException {
        Files.writeString(input, "a,b\n1,x\n2," + "y".repeat(1010) + "\n");
        for (int runs = 0; runs < 2; runs++) {
            assertThat(run("SELECT a FROM t", "--max-row-size", "1k", "--on-error", "drop")
                            .err())
                    .endsWith("2 rows in, 1 out, 0 late, 1 bad\n");
        }
    }

    @Test
    void aStartThatItsOutputRefusesLeavesTheOldQueryInCharge() {
        Path output = folder.resolve("out.csv");
        run(totals("sum(amount)", 0), "--output", output);
        assertThat(run(totals("max(amount)", 0).replace("AS x", "AS y"), "--output", output, "--rebuild")
                        .err())
                .contains("other columns");
        assertThat(run(totals("sum(amount)", 0), "--output", output).exit()).isZero();
    }

    @Test
    void aNewFileGoesOnAfterAFailureAndARenamedSinkEmptiesNone() throws IOException {
        Function<String, Function<String, Job>> start = sink -> file -> {
            Pipeline pipeline = Pipeline.named("files");
            pipeline.input("in", Doubling.SCHEMA, EventTime.of("amount").in(TimeUnit.SECONDS))
                    .to(sink, FileSinks.to(folder.resolve(file), FileFormat.CSV, WriteOptions.defaults()));
            return pipeline.onBadRow(FailurePolicy.fail())
                    .start(JobOptions.inline()
                            .journal(
                                    Files.exists(folder.resolve("skip"))
                                            ? JournalOptions.in(journal).skip(3)
                                            : JournalOptions.in(journal)));
        };
        BiConsumer<Job, Long> publish = (job, amount) -> {
            Publisher in = job.publisher("in");
            in.row().setValue(Doubling.SCHEMA.field("amount"), amount);
            in.publish();
        };
        try (Job job = start.apply("out").apply("first.csv")) {
            publish.accept(job, 1L);
        }
        Job failing = start.apply("out").apply("second.csv");
        publish.accept(failing, 2L);
        assertThatThrownBy(() -> publish.accept(failing, null)).hasMessageContaining("JournalOptions.skip(3)");
        Files.createFile(folder.resolve("skip"));
        try (Job job = start.apply("out").apply("second.csv")) {
            publish.accept(job, 4L);
        }
        try (Job job = start.apply("renamed").apply("second.csv")) {
            publish.accept(job, 5L);
        }
        assertThat(folder.resolve("first.csv")).hasContent("card,amount\n,1\n");
        assertThat(folder.resolve("second.csv")).hasContent("card,amount\n,2\n,4\n,5\n");
    }

    @Test
    void aJournalsOptionNeedsAJournal() {
        assertThat(Ran.command("run", "SELECT * FROM t", input, "--retain", "1h")
                        .err())
                .contains("--retain is for a run with a journal");
        assertThat(Ran.command("run", "SELECT * FROM t", input, "--rebuild").err())
                .contains("--rebuild is for a run with a journal");
    }

    @Test
    void aChangedQueryOnAFinishedJournalSaysThatItReadNothing() {
        run(totals("sum(amount)", 0));
        assertThat(run(totals("max(amount)", 0), "--drop-state", "window").err())
                .contains("this run read nothing new");
    }
}
