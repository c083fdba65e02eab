package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EventTime;
import io.millrace.engine.Explainer;
import io.millrace.engine.Explanation;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.operators.RowPattern;
import io.millrace.row.LongField;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Each run ends with a checkpoint, so a match's rows lie on both sides of some. */
class PatternWhyTest extends EditedQueries {
    private static String query(String clauses) {
        return "SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY card ORDER BY ts " + clauses
                + " DEFINE s AS amount < 5, l AS amount > 100)";
    }

    /** The pattern's fate, and each list of rows by their sequences and variables. */
    private String why(String sql, long sequence) {
        return told(Explainer.of(journal()).row(sequence, pipeline(sql, new ArrayList<>())));
    }

    private static String told(Explanation why) {
        Explanation.Step step = why.steps().stream()
                .filter(each -> each.name().equals("match"))
                .findFirst()
                .orElseThrow();
        return step.fate()
                + step.evidence().stream()
                        .map(rows -> " " + rows.kind()
                                + rows.rows().stream()
                                        .map(row -> row.sequence() + row.variable())
                                        .toList())
                        .collect(Collectors.joining());
    }

    @Test
    void eachRowTellsItsMatchOrElseThePartialOnes() {
        String sql = query("MEASURES count(*) AS n PATTERN (s{2,} l)");
        run(sql, "A ok 0 1, B ok 0 1, A ok 0 1");
        run(sql, "A ok 0 1, B ok 1 50, C ok 1 50");
        assertThat(run(sql, "A ok 2 900, A ok 2 1, A ok 3 1, D ok 4 50")).containsExactly("A 4");
        String match = " MATCH[1s, 3s, 4s, 7l]";
        assertThat(LongStream.of(7, 1, 4, 2, 6, 9).mapToObj(sequence -> why(sql, sequence)))
                .containsExactly(
                        "PASSED" + match,
                        "STORED" + match,
                        "STORED" + match,
                        "FILTERED PARTIAL_MATCH[2s]",
                        "FILTERED",
                        "WAITING PARTIAL_MATCH[8s, 9s] PARTIAL_MATCH[9s]");
        assertThat(Ran.command("journal", "why", journal(), "--at", 3).out())
                .contains("it is 's' in a match that left at sequence 7", "The match:")
                .containsPattern("sequence +variable +ts")
                .containsPattern("7 +l +2025-03-03T14:02:00Z +A +ok +900");
        assertThat(Ran.command("journal", "why", journal(), "--at", 7, "--json").out())
                .contains("{\"sequence\":7,\"origin\":\"t\",\"variable\":\"l\"");
    }

    @Test
    void aRowThatOnlyEndsAMatchIsNoPartOfIt() {
        String sql = query("MEASURES count(*) AS n PATTERN (l s+)");
        assertThat(run(sql, "A ok 0 900, A ok 1 1, A ok 2 2, A ok 3 50, B ok 4 50"))
                .containsExactly("A 3");
        assertThat(why(sql, 4)).isEqualTo("FILTERED");
        assertThat(why(sql, 3)).isEqualTo("STORED MATCH[1l, 2s, 3s]");
        assertThat(Ran.command("journal", "why", journal(), "--at", 4, "--id", 1)
                        .out())
                .containsPattern("(?s)The match:.* 1 +l .* 2 +s .* 3 +s ")
                .doesNotContain("not listed");
    }

    @Test
    void aTimeoutAndOverlappingMatchesAreListed() {
        String sql = query(
                "MEASURES count(*) AS n ONE ROW PER MATCH SHOW TIMEOUT MATCHES AFTER MATCH SKIP TO NEXT ROW PATTERN (s+ l) WITHIN '2m'");
        run(sql, "A ok 0 1, B ok 0 1, A ok 1 1, A ok 2 900, C ok 3 50, C ok 4 50");
        assertThat(why(sql, 2)).isEqualTo("STORED TIMEOUT[2s]");
        assertThat(why(sql, 1)).isEqualTo("STORED MATCH[1s, 3s, 4l]");
        assertThat(why(sql, 4)).isEqualTo("PASSED MATCH[1s, 3s, 4l] MATCH[3s, 4l]");
    }

    @Test
    void aMatchIsFollowedAcrossAnEditOfALaterStep() {
        String sql = query("MEASURES classifier() AS c ALL ROWS PER MATCH PATTERN (s l)");
        run(sql, "A ok 0 1, B ok 1 50");
        assertThat(run(sql + " WHERE amount > 0", "A ok 2 900, B ok 3 50")).hasSize(2);
        assertThat(List.of(1, 3))
                .allSatisfy(sequence -> assertThat(Ran.command("journal", "why", journal(), "--at", sequence)
                                .out())
                        .containsPattern("(?s)The match:.* 1 +s .* 3 +l "));
    }

    @Test
    void aPatternInJavaTellsKeysWithEqualRowsApart() {
        LongField amount = PAYMENT.longField("amount");
        Pipeline pipeline = Pipeline.named("java");
        pipeline.input("t", PAYMENT, EventTime.of("ts"))
                .keyBy("card")
                .match(RowPattern.of("s l").define("l", row -> row.get(amount) > 100))
                .to(row -> {});
        try (Job job = pipeline.start(JobOptions.inline().journal(journal()))) {
            publish(job, "A ok 0 1, B ok 0 1, A ok 0 900");
            job.finish();
        }
        assertThat(told(Explainer.of(journal()).row(3, pipeline))).isEqualTo("PASSED MATCH[1s, 3l]");
        assertThat(told(Explainer.of(journal()).row(2, pipeline))).isEqualTo("FILTERED PARTIAL_MATCH[2s]");
    }
}
