package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Adapter;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query gains, loses or moves aggregates and lags. */
class ChangedAggregatesTest extends QueryEdits {
    @Test
    void aLongerLookBackIsAnsweredByTheRowsThatAreKeptForAnother() {
        UnaryOperator<String> sql = minutes -> "SELECT count(*) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL '"
                + minutes + "' MINUTE PRECEDING) AS n,"
                + " sum(amount) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL '24' HOUR PRECEDING) AS total FROM t";
        run(sql.apply("1"), "A ok 0 1, A ok 60 2");
        run(sql.apply("1"), "A ok 61 4");
        forgetRuns(1);
        assertThat(plan(sql.apply("2")).outcome()).isEqualTo(UpgradePlan.Outcome.KEPT);
        assertThat(run(sql.apply("2"), "A ok 62 8, B ok 70 1")).contains("3 15");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ", TumblingWindow('10m')",
                ", SlidingWindow('20m', '10m')",
                ", SessionWindow('5m')",
                ", CountingWindow(4)"
            })
    void anAddedAggregateIsComputedFromTheJournalAndARemovedOneLeavesTheOthers(String window) {
        run("SELECT card, max(amount), count(*), sum(amount) FROM t GROUP BY card" + window, HISTORY);
        String changed = "SELECT card, sum(amount), min(amount * 2), count(*) FROM t GROUP BY card" + window;
        assertThat(run(changed, "A ok 3 8, B ok 30 1, B ok 31 1")).first().isEqualTo("A 15 2 4");
        assertVerifies();
    }

    @Test
    void withoutHistoryAnAddedAggregateNeedsConsentToCountFromNowOn() {
        String before = "SELECT card, count(*), sum(amount) FROM t GROUP BY card";
        run(before, HISTORY);
        run(before, "B ok 2 1");
        forgetRuns(1);
        String after = "SELECT card, count(*), min(amount), sum(amount) FROM t GROUP BY card";
        String loss =
                "'aggregate' gains min(amount), which can count only from now on, since the journal no longer has all the rows that the new state depends on";
        assertThat(plan(after).losses()).containsExactly(loss);
        assertRefused(after, loss, "allowLoss");
        assertThat(run(after, JournalOptions::allowLoss, "A ok 3 -, A ok 4 8"))
                .containsExactly("A 4 null 7", "A 5 8 15");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*)%s FROM t WHERE %s GROUP BY card, SlidingWindow('20m', '10m')",
                "SELECT count(*)%s FROM t WHERE %s GROUP BY card, SessionWindow('5m')",
                "SELECT count(*)%s FROM t WHERE %s GROUP BY card, CountingWindow(4)",
                "SELECT count(*) OVER w%s OVER w FROM t WHERE %s WINDOW w AS (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING)"
            })
    void afterAnEditedFilterAnAddedAggregateIsRefusedUntilItIsRebuilt(String sql) {
        String plain = sql.replace("%s OVER w", "%s");
        run(plain.formatted("", "status = 'no'"), HISTORY);
        run(plain.formatted("", "amount > 0"), "");
        String changed = sql.formatted(", sum(amount)", "amount > 0");
        assertRefused(changed, "gains sum(amount)", "only from now on", "JournalOptions.rebuild");
        assertThat(plan(changed).outcome()).isEqualTo(UpgradePlan.Outcome.REBUILT);
        UpgradePlan upgrade =
                UpgradePlan.of(journal(), pipeline(changed, new ArrayList<>()).graph(), Set.of(), Map.of());
        assertThat(run(changed, upgrade::applyTo, "A ok 3 8, B ok 30 1, B ok 31 1"))
                .first()
                .isEqualTo("4 15");
        assertVerifies();
    }

    @Test
    void anAddedAggregateOfAFieldThatASourceHasNotRecordedIsALoss() {
        Schema narrow = Schema.builder().string("card").build();
        Schema wide = Schema.builder().string("card").int64("fee").build();
        BiFunction<Schema, String, Pipeline> counting = (schema, more) -> {
            Pipeline pipeline = Pipeline.named("rules");
            Inputs inputs = schema.equals(narrow)
                    ? Inputs.none().stream("t", schema)
                    : Inputs.none().stream("t", Adapter.ofRows(schema).source(List.of()));
            Query.parse("SELECT count(*)" + more + " FROM t GROUP BY card")
                    .addTo(pipeline, inputs)
                    .to("output", row -> {});
            return pipeline;
        };
        try (Job job = counting.apply(narrow, "").start(JobOptions.inline().journal(journal()))) {
            Publisher publisher = job.publisher("t");
            publisher.row().set(narrow.stringField("card"), "A");
            publisher.publish();
        }
        Function<String, List<String>> losses =
                more -> UpgradePlan.of(journal(), counting.apply(wide, more).graph(), Set.of(), Map.of())
                        .decide(field -> true)
                        .losses();
        assertThat(losses.apply(", sum(fee * 2)")).singleElement().asString().endsWith("lack a field that it reads");
        assertThat(losses.apply(", max(length(card))")).isEmpty();
    }

    @Test
    void anAddedAggregateThatFailsOnPastRowsIsRefused() {
        run("SELECT card, count(*) FROM t GROUP BY card", HISTORY);
        String changed = "SELECT card, count(*), sum(CAST(status AS BIGINT)) FROM t GROUP BY card";
        assertThat(plan(changed).losses())
                .singleElement()
                .asString()
                .endsWith("it fails on some of the journal's rows");
        assertRefused(changed, "it fails on some of the journal's rows");
        assertThat(run(changed, JournalOptions::allowLoss, "A 5 3 1")).containsExactly("A 4 5");
    }

    @Test
    void aFailureOnPastRowsIsSeenThoughTheKeptAggregateHidesIt() {
        run("SELECT card, max(amount) FROM t GROUP BY card", "A no 0 1, A 5 1 2");
        assertRefused(
                "SELECT card, max(amount), count(*), sum(CAST(status AS BIGINT)) FROM t GROUP BY card",
                "it fails on some of the journal's rows");
    }

    @Test
    void aLookBackThatGainsAnAggregateIsComparedByItsRows() {
        String over = " OVER (PARTITION BY card RANGE INTERVAL '2' MINUTE PRECEDING)";
        run("SELECT max(amount)" + over + " FROM t", "A no 0 9, A ok 1 5, A no 2 1");
        assertRefused(
                "SELECT max(amount)" + over + ", count(status)" + over + " FROM t WHERE status = 'no'",
                "comes from other rows");
    }

    @Test
    void anAddedAggregateNeverLacksTheRowsThatANewReorderBufferWouldHold() {
        String time = TIME.replace("0s", "2m");
        String over = " OVER (PARTITION BY card ORDER BY ts)";
        run("SELECT max(amount) OVER (PARTITION BY card) FROM t" + time, "A ok 0 9, A ok 1 2, A ok 2 4");
        assertRefused("SELECT max(amount)" + over + ", count(*)" + over + " FROM t" + time, "comes from other rows");
    }

    @Test
    void aLongerSpanIsAddedBesideAKeyThatHasLeftTheShorterOne() {
        String kept = "SELECT count(*) OVER (PARTITION BY card RANGE INTERVAL '1' MINUTE PRECEDING),"
                + " min(amount) OVER (PARTITION BY card ROWS 5 PRECEDING)";
        run(kept + " FROM t", "A ok 0 7, B ok 2 2, B ok 4 4");
        assertThat(run(
                        kept + ", max(amount) OVER (PARTITION BY card RANGE INTERVAL '1' HOUR PRECEDING) FROM t",
                        "A ok 5 3"))
                .containsExactly("1 3 7");
    }

    @Test
    void aLookBackKeepsARowThatIsDaysAheadOfItsKeysNext() {
        String sql = "SELECT sum(amount) OVER (PARTITION BY card RANGE INTERVAL '1' HOUR PRECEDING) FROM t"
                + TIME.replace("0s", "4d");
        String others = ", B ok 7200 0".repeat(30);
        assertThat(run(sql, "A ok 4320 1, A ok 0 2" + others + ", A ok 4340 4")).endsWith("5");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "OVER (PARTITION BY card)",
                "OVER (PARTITION BY card ORDER BY ts)",
                "OVER (PARTITION BY lower(card))"
            })
    void lagsKeepTheirStateWhenTheyAreReorderedOrOneIsRemoved(String over) {
        UnaryOperator<String> sql = list -> "SELECT " + list.replace("@", over) + " FROM t";
        run(sql.apply("lag(amount, 2) @, lag(status) @, lag(amount * 10) @"), HISTORY);
        run(sql.apply("lag(amount, 2) @, lag(status) @, lag(amount * 10) @"), "B ok 3 1");
        forgetRuns(1);
        assertThat(run(sql.apply("lag(status) @, lag(amount * 10) @, lag(amount, 2) @"), "A no 4 8, B ok 5 1"))
                .contains("ok 40 2");
        assertThat(run(sql.apply("lag(amount, 2) @, lag(status) @"), "A ok 6 16, B ok 7 1"))
                .contains("4 no");
        assertRefused(sql.apply("lag(amount, 2) @, lag(card) @"), "gains lag(card)", "no longer has all the rows");
    }

    @Test
    void lagsOfOtherKeysKeepTheirStateWhenTheyAreReordered() {
        String byCard = "lag(amount) OVER (PARTITION BY card)";
        String byStatus = "lag(amount) OVER (PARTITION BY status)";
        run("SELECT " + byCard + ", " + byStatus + " FROM t", HISTORY);
        assertThat(run("SELECT " + byStatus + ", " + byCard + " FROM t", "A no 3 8, B new 4 1"))
                .contains("2 4");
        assertVerifies();
    }

    @Test
    void anAddedLagIsComputedFromTheJournalUnlessThatWouldChangeTheOthers() {
        String sql = "SELECT %s lag(amount) OVER (PARTITION BY card) FROM t WHERE %s";
        String added = "lag(amount, 3) OVER (PARTITION BY card),";
        run(sql.formatted("", "amount > 0"), HISTORY + ", B ok 3 1");
        assertRefused(sql.formatted(added, "status = 'no'"), "gains lag(amount, 3)", "JournalOptions.rebuild");
        assertThat(run(sql.formatted(added, "amount > 0"), "A ok 4 8, B ok 5 1"))
                .contains("1 4");
        assertVerifies();
    }

    @Test
    void aUnionBeforeAnAggregateMayGainABranch() {
        String sql = "SELECT sum(x * 2) FROM (SELECT amount AS x FROM t UNION ALL SELECT amount * 10 FROM t%s)";
        run(sql.formatted(""), HISTORY);
        assertThat(run(sql.formatted(" UNION ALL SELECT amount * 100 FROM t"), "A ok 3 1"))
                .last()
                .isEqualTo("376");
    }

    @Test
    void anAggregateThatIsAddedBeforeAJoinIsNotNullInTheRowsThatTheJoinHolds() {
        String sql = "SELECT b.* FROM (SELECT * FROM t WHERE status = 'ask') a"
                + " LOOKUP JOIN (SELECT card, count(*) AS n%s FROM t WHERE status <> 'ask' GROUP BY card) b ON a.card = b.card";
        run(sql.formatted(""), HISTORY);
        String changed = sql.formatted(", sum(amount) AS total");
        assertRefused(changed, "lack the new field 'total (right side)'");
        assertThat(run(changed, JournalOptions::rebuild, "A ask 3 0")).containsExactly("A 3 7");
    }

    @Test
    void anAddedAggregateNeverChangesTheOthers() {
        run("SELECT card, count(*) FROM t WHERE status = 'no' GROUP BY card", HISTORY);
        assertThat(run("SELECT card, count(*), sum(amount) FROM t GROUP BY card", "A ok 3 8"))
                .containsExactly("A 3 15");
    }
}
