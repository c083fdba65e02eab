package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Adapter;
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
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query is edited and started on its journal. Payments are written as {@code card status minute amount}. */
class ChangedQueryTest {
    private static final Schema PAYMENT = Schema.builder()
            .timestamp("ts")
            .string("card")
            .string("status")
            .int64("amount")
            .build();
    private static final String TIME = " WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='0s')";
    private static final String HISTORY = "A no 0 1, A no 1 2, A ok 2 4";
    private static final UnaryOperator<JournalOptions> PLAIN = options -> options;

    @TempDir
    Path folder;

    private static String rule(String label, String condition) {
        return "SELECT '" + label + "' AS rule, card, count(*) AS n FROM t WHERE " + condition + " GROUP BY card";
    }

    private static String views(String declines, String approvals, String... order) {
        return "CREATE VIEW declines AS " + rule("declines", declines) + "; CREATE VIEW approvals AS "
                + rule("approvals", approvals) + "; "
                + Stream.of(order).map(view -> "SELECT * FROM " + view).collect(Collectors.joining(" UNION ALL "));
    }

    private static String alert(String window, int least) {
        return "SELECT card, minute(window_end()) AS until, count(*) AS n FROM t GROUP BY card, " + window
                + " HAVING n >= " + least;
    }

    private Path journal() {
        return folder.resolve("journal");
    }

    private static Pipeline pipeline(String sql, List<String> results) {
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

    private List<String> run(String sql, String payments) {
        return run(sql, PLAIN, payments);
    }

    private List<String> run(String sql, UnaryOperator<JournalOptions> fix, String payments) {
        List<String> results = new ArrayList<>();
        try (Job job = pipeline(sql, results)
                .start(JobOptions.inline()
                        .journal(fix.apply(JournalOptions.in(journal()).keepCheckpoints(50))))) {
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
        return results;
    }

    private UpgradePlan.Decision plan(String sql) {
        return UpgradePlan.of(journal(), pipeline(sql, new ArrayList<>()).graph(), Set.of(), Map.of())
                .decide(field -> true);
    }

    private void assertRefused(String sql, String... parts) {
        Map<Path, Integer> before = contentOfJournal();
        assertThatThrownBy(() -> run(sql, ""))
                .isInstanceOf(JournalException.class)
                .hasMessageContainingAll(parts);
        assertThat(contentOfJournal()).isEqualTo(before);
    }

    private Map<Path, Integer> contentOfJournal() {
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

    private void assertVerifies() {
        assertThat(Ran.command("replay", journal(), "--verify").err()).endsWith("match the live run\n");
    }

    /** Removes the entries of the first runs, as retention would. */
    private void forgetRuns(int runs) {
        for (int segment = 1; segment <= runs; segment++) {
            IoUtil.delete(journal().resolve("log/%010d".formatted(segment)).toFile(), false);
        }
    }

    @Test
    void swappedBranchesKeepTheirOwnCounts() {
        run(rule("no", "status = 'no'") + " UNION ALL " + rule("ok", "status = 'ok'"), HISTORY);
        String swapped = rule("ok", "status = 'ok'") + " UNION ALL " + rule("no", "status = 'no'");
        assertThat(plan(swapped).outcome()).isEqualTo(UpgradePlan.Outcome.KEPT);
        assertThat(run(swapped, "A no 3 1, A ok 4 1")).containsExactly("no A 3", "ok A 2");
        assertThat(run(swapped, "A no 5 1")).containsExactly("no A 4");
        assertVerifies();
    }

    @Test
    void aNewRulePutFirstStartsEmptyAndShiftsNoOther() {
        String rules = rule("no", "status = 'no'") + " UNION ALL " + rule("ok", "status = 'ok'");
        run(rules, HISTORY);
        String more = rule("big", "amount > 0") + " UNION ALL " + rules;
        assertThat(plan(more).notes()).containsExactly("'aggregate' starts with no state");
        assertThat(run(more, "A no 3 1, A ok 4 1")).containsExactly("big A 1", "no A 3", "big A 2", "ok A 2");
        assertVerifies();
    }

    @Test
    void longFiltersThatDifferOnlyAtTheirEndsAreToldApart() {
        String list = IntStream.range(0, 400).mapToObj(i -> "'code " + i + "'").collect(Collectors.joining(", "));
        UnaryOperator<String> branch = status ->
                "SELECT card, count(*) AS n FROM t WHERE status IN (" + list + ", '" + status + "') GROUP BY card";
        run(branch.apply("no") + " UNION ALL " + branch.apply("ok"), HISTORY);
        assertThat(run(branch.apply("ok") + " UNION ALL " + branch.apply("no"), "A no 3 1, A ok 4 1"))
                .containsExactly("A 3", "A 2");
    }

    @Test
    void editedFiltersKeepTheirStateByTheirViewsNames() {
        run(views("status = 'no'", "status = 'ok'", "declines", "approvals"), HISTORY);
        assertThat(run(
                        views("status IN ('no', 'never')", "status IN ('ok', 'yes')", "approvals", "declines"),
                        "A never 3 1, A yes 4 1"))
                .containsExactly("declines A 3", "approvals A 2");
        assertVerifies();
    }

    @Test
    void theOnlyStepLeftOfAShapeTakesItsState() {
        run(rule("no", "status = 'no'") + " UNION ALL " + rule("ok", "status = 'ok'"), HISTORY);
        assertThat(run(rule("ok", "status = 'ok'") + " UNION ALL " + rule("no", "status <> 'ok'"), "A never 3 1"))
                .containsExactly("no A 3");
    }

    @Test
    void whatNothingTellsApartIsRefusedUntilTheUserSaysWhich() {
        run(rule("no", "status = 'no'") + " UNION ALL " + rule("ok", "status = 'ok'"), HISTORY);
        String edited = rule("ok", "status <> 'no'") + " UNION ALL " + rule("no", "status <> 'ok'");
        assertThatThrownBy(() -> run(edited, ""))
                .hasMessageContainingAll(
                        "nothing tells whether it is now 'aggregate' or 'aggregate-2'",
                        "JournalOptions.rename(\"aggregate\", \"NEW\")");
        assertThat(run(edited, options -> options.rename("aggregate", "aggregate-2"), "A no 3 1, A ok 4 1"))
                .containsExactly("no A 3", "ok A 2");
    }

    @Test
    void aRemovedRuleIsALossThatNeedsConsent() {
        run(views("status = 'no'", "status = 'ok'", "declines", "approvals"), HISTORY);
        String fewer = views("status = 'no'", "status = 'ok'", "approvals");
        assertThat(plan(fewer).losses())
                .containsExactly(
                        "'aggregate' in 'declines' (running result by card, count(*)) is gone, so its state is lost");
        assertThatThrownBy(() -> run(fewer, "")).hasMessageContainingAll("'declines'", "allowLoss");
        assertThat(run(fewer, JournalOptions::allowLoss, "A ok 3 1")).containsExactly("approvals A 2");
        assertThat(run(fewer, "A ok 4 1")).containsExactly("approvals A 3");
        assertVerifies();
    }

    /** The release wrote this journal from {@link #HISTORY}, with the two views in this order. Never make it anew. */
    @Test
    void theReleasesStateIsMatchedThroughItsQuery() throws IOException {
        Zips.unpack("two-views-v1.zip", folder);
        String edited = views("status <> 'ok'", "status <> 'no'", "approvals", "declines")
                .replace("count(*) AS n", "count(*) AS n, sum(amount) AS total");
        assertThat(run(edited, "A no 3 8, A ok 4 16")).containsExactly("declines A 3 11", "approvals A 2 20");
    }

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

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT sum(x * 2) FROM @ | 3000",
                "SELECT sum(x * 2) FROM @ GROUP BY TumblingWindow('10m') | 3000",
                "SELECT count(*) FROM @ GROUP BY x % 100 | 4",
                "SELECT count(*) FROM @ GROUP BY x % 100, SessionWindow('5m') | 4",
                "SELECT count(*) FILTER (WHERE x > 5) FROM @ | 4",
                "SELECT sum(x + 1) OVER (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) FROM @ | 1504",
                "SELECT lag(x + 1) FROM @ | 401",
                "SELECT lag(card) OVER (PARTITION BY x % 100) FROM @ | A",
                "SELECT changed_col(true, x > 300) IS NULL FROM @ | true",
                "SELECT sum(x) FROM (SELECT x FROM @ UNION ALL SELECT 0 FROM t WHERE amount < 0) | 1500",
                "SELECT sum(b.x) FROM t a ASOF JOIN @ b ON a.card = b.card AND a.ts >= b.ts | 1500",
                "SELECT b.x FROM t a JOIN @ b ON a.card = b.card AND b.ts BETWEEN a.ts - INTERVAL '1' MINUTE AND a.ts - INTERVAL '1' SECOND | 400"
            })
    void aFieldThatIsRedefinedInsideAnExpressionIsRefusedUntilItIsRebuilt(String sql, String result) {
        UnaryOperator<String> query = x -> sql.replace("@", "(SELECT ts, card, " + x + " AS x FROM t)");
        run(query.apply("amount"), HISTORY);
        assertRefused(query.apply("amount * 100"), "is now computed in another way");
        assertThat(run(query.apply("amount * 100"), JournalOptions::rebuild, "A ok 3 8, B ok 30 -, B ok 31 -"))
                .contains(result);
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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ASOF JOIN t b ON a.card = b.card AND a.ts > b.ts",
                "JOIN t b ON a.card = b.card AND b.ts BETWEEN a.ts - INTERVAL '1' MINUTE AND a.ts - INTERVAL '1' SECOND"
            })
    void aJoinMayReadFewerColumnsButNeedsARebuildForMore(String join) {
        UnaryOperator<String> sql = columns -> "SELECT " + columns + " FROM t a " + join;
        run(sql.apply("a.amount, b.amount, b.status"), HISTORY);
        assertThat(run(sql.apply("a.amount, b.status"), "A no 3 8, B ok 4 0")).contains("8 ok");
        assertRefused(sql.apply("a.amount, b.amount"), "lack the new field 'amount (right side)'");
        assertThat(run(sql.apply("a.amount, b.amount"), JournalOptions::rebuild, "A ok 4 16, B ok 9 0"))
                .contains("16 8");
    }

    @Test
    void anIntervalJoinMayGainAConditionButNeedsARebuildToLoseOne() {
        String sql = "SELECT a.amount, b.amount FROM t a JOIN t b ON a.card = b.card"
                + " AND b.ts BETWEEN a.ts - INTERVAL '9' MINUTE AND a.ts - INTERVAL '1' SECOND WHERE ";
        run(sql + "b.amount > 1", HISTORY);
        assertThat(run(sql + "b.amount > 1 AND b.amount < 4", "A ok 3 8")).containsExactly("8 2");
        assertRefused(sql + "b.amount > 1", "holds only the rows that pass b.amount < 4");
        assertThat(run(sql + "b.amount < 5", JournalOptions::rebuild, "A ok 4 16"))
                .containsExactly("16 1", "16 2", "16 4");
    }

    @Test
    void anAddedAggregateNeverChangesTheOthers() {
        run("SELECT card, count(*) FROM t WHERE status = 'no' GROUP BY card", HISTORY);
        assertThat(run("SELECT card, count(*), sum(amount) FROM t GROUP BY card", "A ok 3 8"))
                .containsExactly("A 3 15");
    }

    @Test
    void stateStaysRightWhenTheColumnsBeforeItMove() {
        String totals = "SELECT card, count(*), max(b), sum(a) FROM (SELECT card, %s FROM t) GROUP BY card";
        run(totals.formatted("amount AS a, NULLIF(amount, amount) AS b"), HISTORY);
        assertThat(run(totals.formatted("NULLIF(amount, amount) AS b, ts, amount AS a"), "A ok 3 -"))
                .containsExactly("A 4 null 7");
    }

    @Test
    void aRebuildWritesTheWindowsThatTheOldStepHadNotClosed() {
        assertThat(run(alert("TumblingWindow('10m')", 3), HISTORY + ", B ok 7 1"))
                .isEmpty();
        String shorter = alert("TumblingWindow('5m')", 3);
        assertThat(plan(shorter).notes())
                .containsExactly(
                        "'window' was \"tumbling 10m by card\" and is now \"tumbling 5m by card\"",
                        "the state is computed again from the journal");
        assertThat(run(shorter, JournalOptions::rebuild, "")).containsExactly("A 5 3");
        assertThat(run(shorter, "B ok 20 1")).isEmpty();
        assertVerifies();
    }

    @Test
    void aRebuildWritesNoWindowThatTheOldStepHadClosedEvenWithNoRow() {
        assertThat(run(alert("TumblingWindow('10m')", 9), HISTORY + ", C ok 11 1, B ok 17 1"))
                .isEmpty();
        assertThat(run(alert("TumblingWindow('5m')", 1), JournalOptions::rebuild, "B ok 20 1"))
                .containsExactly("C 15 1", "B 20 1");
    }

    @Test
    void aRebuildUnderATighterBoundOnDisorderWritesWhatTheOldBoundHadKeptOpen() {
        String sql = alert("TumblingWindow('5m')", 3);
        assertThat(run(sql + TIME.replace("0s", "10m"), HISTORY + ", B ok 7 1")).isEmpty();
        assertThat(run(sql, JournalOptions::rebuild, "")).containsExactly("A 5 3");
    }

    @Test
    void rulesThatTradeTheirWindowsDoNotTradeTheirState() {
        String rules =
                "SELECT 'no', count(*) FROM t WHERE status = 'no' GROUP BY TumblingWindow('%s') UNION ALL SELECT 'ok', count(*) FROM t WHERE status = 'ok' GROUP BY TumblingWindow('%s')";
        assertThat(run(rules.formatted("10m", "5m"), HISTORY + ", A ok 7 1")).containsExactly("ok 1");
        assertThatThrownBy(() -> run(rules.formatted("5m", "10m"), ""))
                .hasMessageContaining("was \"tumbling 10m\" and is now \"tumbling 5m\"");
        assertThat(run(rules.formatted("5m", "10m"), JournalOptions::rebuild, "A other 10 1"))
                .containsExactly("no 2", "ok 2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SELECT g, count(*) FROM (SELECT %s AS g FROM t) GROUP BY g | card | status",
                "SELECT DISTINCT %s AS g FROM t | card | status",
                "SELECT sum(g) FROM (SELECT x + 1 AS g FROM (SELECT %s AS x FROM t)) | amount | amount * 100"
            })
    void stateIsNotKeptForANameThatNowStandsForSomethingElse(String sql, String before, String after) {
        run(sql.formatted(before), HISTORY);
        assertThatThrownBy(() -> run(sql.formatted(after), ""))
                .hasMessageContainingAll("the field 'g'", "is now computed in another way");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "GROUP BY card, SessionWindow('1m') | A 1 1, A 5 1, A 9 1, A 13 1",
                "GROUP BY card, TumblingWindow('5m') | A 5 2, A 10 1, A 15 1",
                "WHERE amount < 4 GROUP BY card, SessionWindow('5m') | A 9 2"
            })
    void aRebuildWritesAllThatAnOpenSessionHeld(String clauses, String results) {
        String select = "SELECT card, minute(window_end()), count(*) FROM t ";
        assertThat(run(
                        select + "GROUP BY card, SessionWindow('5m')",
                        "A ok 0 1, A ok 4 2, A ok 8 4, A ok 12 8, A ok 16 8"))
                .isEmpty();
        assertThat(run(select + clauses, JournalOptions::rebuild, "")).containsExactly(results.split(", "));
    }

    @Test
    void aRebuildWritesTheRowsThatALeftJoinStillWaitedFor() {
        String join =
                "SELECT a.card, b.amount FROM (SELECT * FROM t WHERE status = 'no') a LEFT JOIN (SELECT * FROM t WHERE status = 'ok') b"
                        + " ON a.card = b.card AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '%d' MINUTE";
        assertThat(run(join.formatted(10), "Z no 0 1, B ok 11 1, A no 12 1, B ok 17 1"))
                .containsExactly("Z null");
        assertThat(run(join.formatted(1), JournalOptions::rebuild, "")).containsExactly("A null");
        assertThat(plan(join.formatted(10)).losses()).anyMatch(loss -> loss.endsWith("reported twice"));
    }

    @ParameterizedTest
    @CsvSource({"10m, 1m", "1m, 10m"})
    void aRebuildUnderAnotherBoundOnDisorderWritesEachOrderedRowOnce(String before, String after) {
        String sql = "SELECT amount, lag(amount) OVER (PARTITION BY card ORDER BY ts) FROM t" + TIME;
        List<String> results = new ArrayList<>(run(sql.replace("0s", before), HISTORY + ", A ok 7 8"));
        results.addAll(run(sql.replace("0s", after), JournalOptions::rebuild, "B ok 30 16, B ok 31 32, B ok 32 64"));
        assertThat(results).startsWith("1 null", "2 1", "4 2", "8 4").doesNotHaveDuplicates();
    }

    @Test
    void resultsThatNoRebuildCanGiveAreNamedAsALoss() {
        run("SELECT card, count(*) FROM t GROUP BY card, CountingWindow(100)", HISTORY);
        assertThat(plan("SELECT card, count(*) FROM t GROUP BY card, CountingWindow(2)")
                        .losses())
                .containsExactly("the rows that wait in 'window' may be in no result of either version");
    }

    @Test
    void thePlanAndTheRefusalSayWhereRowsWillBeReportedTwice() {
        assertThat(run(alert("TumblingWindow('5m')", 1), HISTORY + ", A ok 7 1"))
                .containsExactly("A 5 3");
        String longer = alert("TumblingWindow('10m')", 1);
        assertThat(plan(longer).losses()).anyMatch(loss -> loss.endsWith("reported twice"));
        assertThatThrownBy(() -> run(longer, "")).hasMessageContaining("reported twice");
        assertThat(run(longer, JournalOptions::rebuild, "B ok 10 1")).containsExactly("A 10 4");
    }

    @Test
    void aRebuildNeedsOnlyTheHistoryThatTheNewStateDependsOn() {
        UnaryOperator<String> sql = window -> alert("TumblingWindow('" + window + "')", 2)
                + " UNION ALL SELECT card, 0, count(*) FROM t WHERE status = 'no' GROUP BY card";
        run(sql.apply("10m"), HISTORY);
        run(sql.apply("10m"), "A ok 30 1");
        run(sql.apply("10m"), "A ok 60 1, A ok 61 1, B ok 67 1");
        forgetRuns(1);
        assertThat(plan(sql.apply("2h")).losses()).hasSize(1);
        assertThatThrownBy(() -> run(sql.apply("2h"), JournalOptions::rebuild, ""))
                .hasMessageContaining("no longer has all the rows");
        assertThat(plan(sql.apply("5m")).outcome()).isEqualTo(UpgradePlan.Outcome.REBUILT);
        assertThat(run(sql.apply("5m"), JournalOptions::rebuild, "A no 68 1"))
                .containsExactlyInAnyOrder("A 5 2", "A 0 3");
        assertVerifies();
    }
}
