package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.JournalOptions;
import io.millrace.engine.tooling.UpgradePlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What state an edited query keeps, and what a rebuild writes. */
class ChangedQueryTest extends QueryEdits {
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
