package io.millrace.cli.internal.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
    private static List<String> texts(String text) {
        return Statements.split(text).stream()
                .map(statement ->
                        statement.text().strip() + (statement.ending() == Statement.Ending.BACKGROUND ? " (&)" : ""))
                .toList();
    }

    @Test
    void pipesAndSqlMixOnALine() {
        assertThat(texts("let t = a.csv; select ';' from t; ls & SELECT a FROM t &"))
                .containsExactly("let t = a.csv", "select ';' from t", "ls (&)", "SELECT a FROM t (&)");
    }

    @Test
    void signsInQuotesBracketsBlocksAddressesAndCommentsEndNothing() {
        List<String> whole = List.of(
                "grep [.a == 1 && .b == \"x;\\\"y\"] a.csv",
                "cat kafka://h:1/t?start=latest&stop=end",
                "cat a | each { r -> echo \"#{$r.a}\" #{$r.b}; }",
                "cut .`a;b` 'it & that' # don't; really",
                "SELECT `a;b`, 'it''s;' /* ; */ -- don't;\nFROM t WHERE a && b",
                "SELECT a FROM t WHERE a & 1 = 0");
        assertThat(texts(String.join("\n", whole))).isEqualTo(whole);
    }

    @Test
    void aPipeGoesOnOverLines() {
        assertThat(texts("cat a |\r\n head\r\n\r\n # why\r\n | wc \\\r\n -l\r\n > b.csv\r\nls"))
                .containsExactly("cat a |\r\n head\r\n\r\n # why\r\n | wc \\\r\n -l\r\n > b.csv", "ls");
    }

    @Test
    void aQueryWithNoSemicolonTakesEveryLineUpToTheNextStatement() {
        List<String> whole = List.of(
                "select a,\nfile\nfrom t\njoin u on t.a = u.a\n\nwhere a > 1\nunion all\nselect a, b from t\nwith (TIMESTAMP = 'ts')",
                "SELECT a FROM t\n# not SQL, and no end\nWHERE a > 1",
                "WITH v AS (SELECT a FROM t)\nSELECT a FROM v",
                "CREATE STREAM t (a BIGINT);\nSELECT a FROM t",
                "cat a.csv");
        assertThat(texts(String.join("\n", whole))).isEqualTo(whole);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat a |",
                "cat a | # more",
                "echo \"a",
                "echo \"a\\\"",
                "echo 'a",
                "grep [.a == 1",
                "cat a | each { r ->",
                "cat a \\",
                "ls; SELECT a",
                "SELECT a FROM",
                "SELECT a FROM t WHERE a >",
                "SELECT a FROM t GROUP BY a,",
                "SELECT a FROM (SELECT a FROM t",
                "SELECT 'a FROM t",
                "SELECT a FROM t /* x",
                "CREATE STREAM t (a BIGINT);"
            })
    void theseAskForAnotherLine(String text) {
        assertThat(Statements.isUnfinished(text)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "# it's",
                "-- it's",
                "ls",
                "echo \"a\\\\\"",
                "cat a ]",
                "SELECT a FROM t",
                "SELECT a;",
                "SELECT a FROM t -- (",
                "SELECT a FROM (t;"
            })
    void theseDoNot(String text) {
        assertThat(Statements.isUnfinished(text)).isFalse();
    }

    @Test
    void longTextsNeedNoDeepStack() {
        String run = "a\\ ".repeat(100_000);
        assertThat(texts("# c\n;".repeat(50_000) + "echo " + run + "b \"" + run + "\"\nSELECT a FROM t"
                        + "\n-- c".repeat(50_000) + "\nls"))
                .hasSize(3);
    }
}
