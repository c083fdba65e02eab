package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.query.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each query in the manual over the SQL page's own files, and expects the block that follows it. */
class SqlDocsTest {
    private static final Path DOCS = Path.of("../docs");
    private static final Pattern FILE =
            Pattern.compile("(?s)`((\\w+)\\.\\w+)`([^`\n]*`--table`)?:\n\n```\\w+\n(.*?\n)```");
    private static final Pattern EXAMPLE = Pattern.compile("(?s)```sql\n(.*?)\n```\n(?:```(\\w+)\n(.*?\n)```)?");

    @TempDir
    Path folder;

    @Test
    void everyExampleGivesWhatThePageShows() throws IOException {
        Map<String, List<String>> flags = new HashMap<>();
        for (MatchResult file : FILE.matcher(
                        Files.readString(DOCS.resolve("sql.md")) + Files.readString(DOCS.resolve("patterns.md")))
                .results()
                .toList()) {
            Path path = Files.writeString(folder.resolve(file.group(1)), file.group(4));
            flags.put(
                    file.group(2), List.of(file.group(3) == null ? "--input" : "--table", file.group(2) + "=" + path));
        }
        List<MatchResult> examples = new ArrayList<>();
        // That page shows no result but an explanation, which WhyCommandTest checks.
        try (Stream<Path> pages = Files.list(DOCS).filter(page -> !page.endsWith("why.md"))) {
            for (Path page : Stream.concat(
                            pages.filter(file -> file.toString().endsWith(".md")), Stream.of(Path.of("../README.md")))
                    .toList()) {
                EXAMPLE.matcher(Files.readString(page)).results().forEach(examples::add);
            }
        }

        assertThat(examples).hasSizeGreaterThan(10).allSatisfy(example -> {
            List<String> command = new ArrayList<>(List.of("run", example.group(1)));
            Query.parse(example.group(1)).inputNames().forEach(input -> command.addAll(flags.get(input)));
            Ran ran = Ran.command(command.toArray());
            if ("text".equals(example.group(2))) {
                assertThat(ran.err()).isEqualTo("millrace: " + example.group(3));
            } else {
                assertThat(ran.out()).as(ran.err()).isEqualTo(example.group(3));
            }
        });
    }

    @Test
    void everyPipeGivesWhatItsPageShows() throws IOException {
        for (MatchResult file :
                FILE.matcher(Files.readString(DOCS.resolve("sql.md"))).results().toList()) {
            Files.writeString(folder.resolve(file.group(1)), file.group(4));
        }
        assertThat(Pattern.compile(EXAMPLE.pattern().replace("```sql", "```pipe"))
                        .matcher(Files.readString(DOCS.resolve("pipes.md")))
                        .results()
                        .toList())
                .hasSizeGreaterThan(3)
                .allSatisfy(example -> assertThat(
                                Ran.command("run", example.group(1).replaceAll("\\w+\\.csv", folder + "/$0"))
                                        .out())
                        .isEqualTo(example.group(3)));
    }

    @Test
    void theExampleFileGivesTheCandlesOfTheReadme() throws IOException {
        Path file = Files.writeString(
                folder.resolve("c.millrace.json"),
                Files.readString(Path.of("../examples/candles.millrace.json")).replace("examples/", "../examples/"));
        assertThat(Ran.command("run", file, "--output-format", "csv").out().lines())
                .endsWith(
                        "ACME,2025-03-03T14:31:00Z,2025-03-03T14:32:00Z,102,101.5,1000",
                        "BOLT,2025-03-03T14:31:00Z,2025-03-03T14:32:00Z,48.25,47.75,1000");
    }

    @Test
    void theExamplesOfPatternsGiveOneAlertEach() throws IOException {
        assertThat(Ran.command("run", "-f", "../examples/card-testing.sql", "../examples/payments.csv")
                        .out())
                .isEqualTo(
                        "{\"card\":\"c-202\",\"tries\":4,\"merchant\":\"electronics\",\"amount\":1249,\"at\":\"2025-03-03T09:03:00Z\"}\n");
        Path file = Files.writeString(
                folder.resolve("s.millrace.json"),
                Files.readString(Path.of("../examples/spoofing.millrace.json")).replace("examples/", "../examples/"));
        assertThat(Ran.command("run", "-f", "../examples/spoofing.sql", "../examples/orders.csv")
                        .out())
                .isEqualTo(Ran.command("run", file).out())
                .isEqualTo(
                        "{\"trader\":\"t-7\",\"symbol\":\"ACME\",\"began\":\"2025-03-03T14:30:00.100Z\",\"shown\":17000,\"traded\":200,\"pulled\":17000}\n");
    }

    @Test
    void thePageOfFunctionsIsTheRegistrys() throws IOException {
        String page = Files.readString(DOCS.resolve("functions.md"));
        assertThat(page.substring(page.indexOf("## ")))
                .isEqualTo(Ran.command("functions", "--markdown").out());
    }

    @Test
    void listsTheFunctionsThatHoldAText() {
        assertThat(Ran.command("functions", "STDDEV_S").out())
                .isEqualTo(
                        "Aggregates\n  stddev(x)\n      The standard deviation of a sample; NULL for one value. Also stddevs, stddev_samp.\n");
        assertThat(Ran.command("functions", "uper")).satisfies(ran -> {
            assertThat(ran.exit()).isEqualTo(2);
            assertThat(ran.err()).contains("Did you mean 'upper'?");
        });
    }
}
