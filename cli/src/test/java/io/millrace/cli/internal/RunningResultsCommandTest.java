package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates over running results, through the command's other front ends, on real quotes, and on an earlier release's journal. */
class RunningResultsCommandTest {
    @TempDir
    Path folder;

    private Path fills() throws IOException {
        return Files.writeString(folder.resolve("f.csv"), "acct,sym,qty\nA,X,100\nA,X,100\nA,Y,5\nA,X,-200\n");
    }

    private static List<String> lines(Ran ran) {
        assertThat(ran.exit()).as(ran.err()).isZero();
        return ran.out().lines().skip(1).toList();
    }

    @Test
    void aPipeCountsEachGroupOnce() throws IOException {
        assertThat(lines(Ran.command(
                        "run", "--output-format", "csv", "cat " + fills() + " | wc -b .sym | grep [.count < 3] | wc")))
                .containsExactly("1", "1", "2", "1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"aggregate\": {\"by\": [\"sym\"], \"aggregates\": [\"count(*) AS count\"]}",
                "\"materializedView\": {\"groupByField\": \"sym\", \"aggregationType\": \"count\"}"
            })
    void aGraphsNodeReplacesTheResultsOfAnother(String lower) throws IOException {
        Path file = Files.writeString(folder.resolve("levels.millrace.json"), """
                {"name": "levels", "graph": {
                  "nodes": [{"id": "f", "source": {"path": "%s"}}, {"id": "lower", %s}, {"id": "look", "inspector": {}},
                    {"id": "upper", "aggregate": {"aggregates": ["sum(count) AS n"]}}],
                  "edges": [{"from": "f", "to": "lower"}, {"from": "lower", "to": "look"}, {"from": "look", "to": "upper"}]}}
                """.formatted(fills(), lower));

        assertThat(lines(Ran.command("run", "--output-format", "csv", file))).containsExactly("1", "2", "3", "4");
    }

    @Test
    void theBestBidIsRightForEveryQuote() throws SQLException {
        List<String> bids = lines(Ran.command(
                "run",
                "--output-format",
                "csv",
                "SELECT max(bid) AS best, 0 FROM (SELECT last_value(bid) IGNORE NULLS AS bid FROM quotes GROUP BY exchange)",
                MarketData.file("ibm-quotes.csv.gz")));
        List<List<Object>> expected = MarketData.duckDb("""
                WITH q AS MATERIALIZED %s
                SELECT max(b.bid) FROM (SELECT n, e.exchange FROM q, (SELECT DISTINCT exchange FROM q) e) asked
                ASOF LEFT JOIN (FROM q WHERE bid IS NOT NULL) b ON asked.exchange = b.exchange AND asked.n >= b.n
                GROUP BY asked.n ORDER BY asked.n""".formatted(MarketData.numbered("ibm-quotes.csv.gz")));

        assertThat(bids).hasSameSizeAs(expected).hasSize(109_067);
        assertThat(IntStream.range(0, bids.size()).filter(i -> {
                    String ours = bids.get(i).split(",", -1)[0];
                    Object theirs = expected.get(i).get(0);
                    return theirs == null
                            ? !ours.isEmpty()
                            : new BigDecimal(ours).compareTo(new BigDecimal(theirs.toString())) != 0;
                }))
                .isEmpty();
    }
}
