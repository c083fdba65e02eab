package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalException;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.io.TempDir;

/** A query is edited and started on its journal. Payments are written as {@code card status minute amount}. */
abstract class EditedQueries {
    static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .string("status")
            .int64("amount")
            .build();
    static final String TIME = " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='0s')";
    static final String HISTORY = "A no 0 1, A no 1 2, A ok 2 4";
    static final UnaryOperator<JournalOptions> PLAIN = options -> options;

    @TempDir
    Path folder;

    static String rule(String label, String condition) {
        return "SELECT '" + label + "' AS rule, card, count(*) AS n FROM t WHERE " + condition + " GROUP BY card";
    }

    static String views(String declines, String approvals, String... order) {
        return "CREATE VIEW declines AS " + rule("declines", declines) + "; CREATE VIEW approvals AS "
                + rule("approvals", approvals) + "; "
                + Stream.of(order).map(view -> "SELECT * FROM " + view).collect(Collectors.joining(" UNION ALL "));
    }

    static String alert(String window, int least) {
        return "SELECT card, minute(window_end()) AS until, count(*) AS n FROM t GROUP BY card, " + window
                + " HAVING n >= " + least;
    }

    Path journal() {
        return folder.resolve("journal");
    }

    static Pipeline pipeline(String sql, List<String> results) {
        Pipeline pipeline = Pipeline.named("rules");
        Query.parse(sql.contains("MAXOUTOFORDERNESS") ? sql : sql + TIME)
                .addTo(pipeline, Inputs.none().stream("t", PAYMENT))
                .to(
                        "output",
                        row -> results.add(row.toMap().values().stream()
                                .map(String::valueOf)
                                .collect(Collectors.joining(" "))));
        return pipeline;
    }

    List<String> run(String sql, String payments) {
        return run(sql, PLAIN, payments);
    }

    List<String> run(String sql, UnaryOperator<JournalOptions> fix, String payments) {
        List<String> results = new ArrayList<>();
        try (Job job = pipeline(sql, results)
                .start(JobOptions.inline()
                        .journal(fix.apply(JournalOptions.in(journal()).keepCheckpoints(50))))) {
            publish(job, payments);
        }
        return results;
    }

    static void publish(Job job, String payments) {
        Publisher publisher = job.publisher("t");
        for (String payment : payments.isEmpty() ? new String[0] : payments.split(", ")) {
            String[] parts = payment.split(" ", -1);
            publisher
                    .row()
                    .set(PAYMENT.stringField("card"), parts[0])
                    .set(PAYMENT.stringField("status"), parts[1])
                    .set(
                            PAYMENT.timestampField("ts"),
                            Instant.parse("2025-03-03T14:00:00Z").plusSeconds(60 * Long.parseLong(parts[2])))
                    .setValue(PAYMENT.field("amount"), parts[3].equals("-") ? null : Long.valueOf(parts[3]));
            publisher.publish();
        }
    }

    UpgradePlan.Decision plan(String sql) {
        return UpgradePlan.of(journal(), pipeline(sql, new ArrayList<>()).graph(), Set.of(), Map.of())
                .decide(field -> true);
    }

    void assertRefused(String sql, String... parts) {
        Map<Path, Integer> before = contentOfJournal();
        assertThatThrownBy(() -> run(sql, ""))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll(parts);
        assertThat(contentOfJournal()).isEqualTo(before);
    }

    Map<Path, Integer> contentOfJournal() {
        try (Stream<Path> files = Files.walk(journal())) {
            Map<Path, Integer> hashes = new HashMap<>();
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
            }
            return hashes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void assertVerifies() {
        assertThat(Ran.command("replay", journal(), "--verify").err()).endsWith("match the live run\n");
    }

    /** Removes the entries of the first runs, as retention would. */
    void forgetRuns(int runs) {
        for (int segment = 1; segment <= runs; segment++) {
            IoUtil.delete(journal().resolve("log/%010d".formatted(segment)).toFile(), false);
        }
    }
}
