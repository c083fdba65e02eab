package io.millrace.query;

import static io.millrace.query.Scenario.results;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries over running results, beside what DuckDB can check. */
class RunningResultsQueryTest {
    private static final String SUMS = "(SELECT k, ts, sum(v) AS q FROM t GROUP BY k)";
    private static final String TIMED = " WITH (TIMESTAMP = 'ts')";

    @Test
    void aPositionCountsOnce() {
        assertThat(results("SELECT sum(abs(q)) FROM " + SUMS, "1,a,100 2,a,100 3,a,-200"))
                .isEqualTo("100 200 0");
    }

    @Test
    void theGroupThatWasLeftComesFirstWithTheFieldsOfTheRowThatLeft() {
        assertThat(results(
                        "SELECT q > 0, k, q, count(*), max(q) FROM " + SUMS + " WHERE q <> 0 GROUP BY 1",
                        "1,a,5 2,b,3 3,a,-7 4,b,-3"))
                .isEqualTo("true,a,5,1,5 true,b,3,2,5 true,a,5,1,3 false,a,-2,1,-2 true,b,3,0,-");
    }

    @Test
    void windowsAndOverSeeEachUpdate() {
        String rows = "1,a,1 2,a,1 3,a,1";
        assertThat(results("SELECT sum(q) OVER () FROM " + SUMS, rows)).isEqualTo("1 3 6");
        assertThat(results("SELECT sum(q) FROM " + SUMS + " GROUP BY TumblingWindow('1m')" + TIMED, rows))
                .isEqualTo("6");
        assertThat(results("SELECT sum(q) FROM (SELECT sum(v) OVER (PARTITION BY k) AS q FROM t)", rows))
                .isEqualTo("1 3 6");
        assertThat(results("SELECT sum(q), lag(sum(q)) FROM " + SUMS, rows)).isEqualTo("1,- 2,1 3,2");
    }

    @Test
    void aRowThatLooksAResultUpCountsForItself() {
        assertThat(results(
                        "SELECT count(*), sum(q) FROM t LOOKUP JOIN (SELECT k, sum(v) AS q FROM u GROUP BY k) p ON t.k = p.k",
                        "u:1,a,5 2,a,0 u:3,a,5 4,a,0"))
                .isEqualTo("1,5 2,15");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (SELECT k, sum(v) AS q FROM u GROUP BY k HAVING q > 3) p ON t.k = p.k               | 5 - 4
            (SELECT * FROM (SELECT k, sum(v) AS q FROM u GROUP BY k) WHERE q > 3) p ON t.k = p.k | 5 - 4
            (SELECT k, sum(v) AS q FROM u GROUP BY k) p ON t.k = p.k                            | 5 1 4
            (SELECT k, sum(v) AS q FROM u GROUP BY k) p ON t.v = p.q                            | 5 - -
            (SELECT sum(v) AS q FROM u GROUP BY k HAVING q > 3) p ON TRUE                       | 5 9 4
            (SELECT s, count(*) AS q FROM (SELECT sum(v) AS s FROM u GROUP BY k) GROUP BY s) p ON t.v = s | 1 - -
            """)
    void aResultThatLeavesOrMovesIsLookedUpNoMore(String table, String expected) {
        assertThat(results(
                        "SELECT q FROM t LOOKUP LEFT JOIN " + table,
                        "u:0,b,9 u:1,a,5 2,a,5 u:3,a,-4 4,a,5 u:5,a,3 6,a,5"))
                .isEqualTo(expected);
    }

    @Test
    void distinctGivesAValueAgainOnceItHasGoneAndComeBack() {
        assertThat(results("SELECT DISTINCT q FROM " + SUMS, "1,a,1 2,b,1 3,a,1 4,b,1 5,a,-1 6,a,0"))
                .isEqualTo("1 2 1");
    }

    @Test
    void oneTimeToLiveServesBothLevels() {
        assertThat(results(
                        "SELECT max(bid) FROM (SELECT last_value(v) AS bid FROM t GROUP BY k)"
                                + " WITH (TIMESTAMP = 'ts', STATETTL = '10s')",
                        "1,a,9 6,b,5 12,b,4 13,b,3 40,c,1"))
                .isEqualTo("9 9 9 3 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(q - p) FROM (SELECT q, lag(q) AS p FROM $)",
                "SELECT sum(q) FROM (SELECT q, count(*) OVER () AS n FROM $)",
                "SELECT count(*) FROM (SELECT q FROM $ LIMIT 3)",
                "SELECT sum(q) FROM $ p ASOF JOIN t ON p.k = t.k AND p.ts >= t.ts"
            })
    void whatCannotBeReplacedIsRefused(String sql) {
        assertThat(Queries.refusal(sql.replace("$", SUMS) + TIMED, Scenario.EVENT))
                .hasMessageContainingAll("running results that have passed", "OVER");
    }
}
