package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.pipelines.PipelineContext;
import io.millrace.pipelines.PipelineDefinition;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table whose file was edited is loaded anew at a start. A stream that fails at its second row leaves a journal that can go on. */
class EditedTableTest {
    private static final String QUERY =
            "SELECT s.k, t.name, count(*) OVER (ROWS UNBOUNDED PRECEDING) AS n FROM s LEFT JOIN t ON s.k = t.k";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void laterRowsMeetTheNewTableAndOtherStateStays(int partitions) throws IOException {
        table("a,old", "b,gone");
        stream("a", "b", "x,y", "a", "b", "c");
        assertThat(run(QUERY, "--partitions", partitions).err()).contains("--skip");
        table("a,new", "c,added");
        stream("a", "b", "a", "b", "c");

        assertThat(run(QUERY, "--partitions", partitions).exit()).isZero();

        String expected = "k,name,n\na,old,1\nb,gone,2\na,new,3\nb,,4\nc,added,5\n";
        assertThat(folder.resolve("out.csv")).hasContent(expected);
        assertThat(Ran.command("replay", folder.resolve("journal"), "--output-format", "csv")
                        .out())
                .isEqualTo(expected);
        assertThat(Ran.command("replay", folder.resolve("journal"), "--verify").exit())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void stepsBeforeTheJoinForgetTheOldTableToo(int partitions) throws IOException {
        String query = "SELECT s.k, x.n FROM s LEFT JOIN (SELECT k, count(*) AS n FROM t GROUP BY k) x ON s.k = x.k";
        table(IntStream.range(0, 3000)
                .mapToObj(key -> "k" + key % 1000 + ",old")
                .toArray(String[]::new));
        stream("k1", "x,y");
        run(query, "--partitions", partitions);
        table("k1,new", "k999,new", "k999,new");
        stream("k1", "k1", "k2", "k999");

        assertThat(run(query, "--partitions", partitions).exit()).isZero();

        assertThat(folder.resolve("out.csv")).hasContent("k,n\nk1,3\nk1,1\nk2,\nk999,2\n");
    }

    @Test
    void aTableWhoseRowsHaveGoneToASinkIsNotLoadedAgain() throws Exception {
        table("a,old");
        Job first = writingTheTable().start(JobOptions.inline().journal(folder.resolve("journal")));
        first.close();
        table("a,new");

        assertThatThrownBy(() -> writingTheTable().start(JobOptions.inline().journal(folder.resolve("journal"))))
                .hasMessageContainingAll("has changed", "reach 'copy'");
    }

    @Test
    void eachStartLoadsItOnlyIfItHasChanged() throws Exception {
        stream();
        List<String> names = new ArrayList<>();
        for (String row : List.of("a,one", "a,one", "a,one\nb,more", "a,two", "a,one")) {
            table(row);
            Files.writeString(folder.resolve("s.csv"), "a\n", StandardOpenOption.APPEND);
            BlockingQueue<String> out = new LinkedBlockingQueue<>();
            Path file = Files.writeString(folder.resolve("join.millrace.json"), """
                    {"name": "join", "query": "SELECT t.name FROM s JOIN t ON s.k = t.k",
                     "inputs": {"s": {"path": "s.csv", "follow": true}, "t": {"path": "t.csv", "table": true}}}
                    """);
            PipelineContext context = PipelineContext.defaults()
                    .withWorkingFolder(folder)
                    .withResults(node ->
                            result -> out.add(String.valueOf(result.toMap().get("name"))));
            Job job = PipelineDefinition.read(file)
                    .start(context, JobOptions.staged().journal(folder.resolve("journal")));
            try (job) {
                names.add(out.take());
            }
        }

        assertThat(names).containsExactly("one", "one", "one", "two", "one");
        assertThat(Ran.command("journal", "dump", folder.resolve("journal"))
                        .out()
                        .lines()
                        .filter(line -> line.contains("table reload")))
                .hasSize(3);
    }

    @Test
    void aRepeatedKeyInTheEditFailsTheRunUntilItIsMended() throws IOException {
        table("a,old");
        stream("a", "x,y");
        run(QUERY);
        stream("a", "a");
        table("a,one", "a,two");
        assertThat(run(QUERY).err()).contains("two different rows");
        table("a,two");

        assertThat(run(QUERY).exit()).isZero();

        assertThat(folder.resolve("out.csv")).hasContent("k,name,n\na,old,1\na,two,2\n");
    }

    @Test
    void aFinishedJobKeepsItsResultsAndSaysSo() throws IOException {
        table("a,old");
        stream("a");
        run(QUERY);
        table("a,new");

        try (Logged log = new Logged()) {
            assertThat(run(QUERY).exit()).isZero();
            assertThat(log.text()).contains("the results stay as they are");
        }
        assertThat(folder.resolve("out.csv")).hasContent("k,name,n\na,old,1\n");
    }

    private Pipeline writingTheTable() throws IOException {
        Pipeline pipeline = Pipeline.named("copies");
        pipeline.table(
                        "t",
                        FileSources.open(
                                folder.resolve("t.csv"), ReadOptions.defaults().header(true)))
                .to("copy", row -> {});
        pipeline.input("in", Schema.builder().string("k").build()).to("out", row -> {});
        return pipeline;
    }

    private void table(String... rows) throws IOException {
        Files.writeString(folder.resolve("t.csv"), "k,name\n" + String.join("\n", rows) + "\n");
    }

    private void stream(String... keys) throws IOException {
        Files.write(
                folder.resolve("s.csv"),
                Stream.concat(Stream.of("k"), Stream.of(keys)).toList());
    }

    private Ran run(String query, Object... more) {
        return Ran.command(Stream.concat(
                        Stream.of(
                                "run",
                                query,
                                folder.resolve("s.csv"),
                                "--table",
                                "t=" + folder.resolve("t.csv"),
                                "--delimiter",
                                ",",
                                "--journal",
                                folder.resolve("journal"),
                                "--output",
                                folder.resolve("out.csv")),
                        Stream.of(more))
                .toArray());
    }
}
