package io.millrace.query.internal.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.query.internal.function.BuiltIns;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldDemandTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SELECT a FROM t WHERE B > 1 | a b",
                "SELECT * FROM t | a b c",
                "SELECT count(*), sum(t.a) FROM t | a",
                "SELECT count(*) OVER (PARTITION BY a) FROM t | a",
                "SELECT a.x FROM t WITH (TIMESTAMP='c') | a c",
                "SELECT 1 AS b, b + 1 AS d FROM t | b",
                "SELECT a FROM (SELECT * FROM t WHERE b > 1) | a b",
                "SELECT a FROM (SELECT DISTINCT * FROM t) | a b c",
                "SELECT a FROM (SELECT * FROM u UNION ALL SELECT * FROM t) | a b c",
                "SELECT changed_cols('x', true, *) FROM t | a b c",
                "SELECT u.*, u.c, b FROM u JOIN t ON u.a = t.a | a b",
                "SELECT t.* FROM u JOIN t ON u.a = t.a | a b c",
                "SELECT 1 FROM u JOIN t USING (a) JOIN v USING (b) | a b",
                "WITH j AS (SELECT * FROM u JOIN t ON u.a = t.a) SELECT t_c FROM j | a c",
                "CREATE TABLE t (a INT, b INT, c INT, d AS b + 1); SELECT d FROM t | b"
            })
    void aFieldIsReadByItsNameOrByAStarThatReachesTheResults(String sql, String expected) {
        CheckedScript script = new CheckedScript(sql, BuiltIns.FUNCTIONS);
        InputDeclaration input = script.reads().stream()
                .filter(read -> read.name().equals("t"))
                .findFirst()
                .orElseThrow();
        FieldsInUse read = new FieldDemand(script, FieldsInUse.ALL).of(input);
        assertThat(Stream.of("a", "b", "c").filter(read::contains)).containsExactly(expected.split(" "));
    }
}
