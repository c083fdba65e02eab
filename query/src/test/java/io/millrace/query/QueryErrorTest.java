package io.millrace.query;

import static io.millrace.query.Queries.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.Schema;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** In the tables, ^ marks the spot, W stands for a window with its time, and the message follows =>. */
class QueryErrorTest {
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("side")
            .float64("price")
            .int64("n")
            .bool("ok")
            .bytes("raw")
            .decimal("fine", 38, 20)
            .build();

    static Stream<String> syntax() {
        return """
                ^ => the query is empty
                ^SELCT n FROM t => Did you mean SELECT?
                SELECT n ^FORM t => Did you mean FROM?
                SELECT * ^FORM t => Did you mean FROM?
                SELECT n FROM t ^WHER n > 1 => Did you mean WHERE?
                SELECT n FROM t ^WHRE (n > 1) => Did you mean WHERE?
                SELECT n FROM t WHERE ok ^ADN ok => Did you mean AND?
                SELECT n FROM t ^GRUOP BY n => Did you mean GROUP?
                SELECT n FROM t ^groupby n => Did you mean GROUP BY?
                SELECT n FROM t GROUP ^n => expected BY
                SELECT n FROM t WHERE n IS ^NUL => Did you mean NULL?
                SELECT n FROM t WHERE n IS NOT ^5 => expected NULL
                SELECT n FROM t WHERE n IS ^5 => expected NULL or NOT NULL
                SELECT n FROM t ^TumblingWindw('1m') => Did you mean TumblingWindow?
                SELECT n FROM t TumblingWindow('1m') ^WTIH (TIMESTAMP='ts') => Did you mean WITH?
                SELECT ^TIMESTMP '2024-03-10' FROM t => Did you mean TIMESTAMP?
                SELECT n, ^FROM t => remove the comma before it
                SELECT n^ => add FROM and the input's name
                SELECT n FROM^ => add a name
                SELECT n FROM t WHERE n >^ => add a field, a value or a function
                SELECT (n + 1 ^FROM t => expected ), but found 'FROM'
                SELECT sum(^FROM t => expected a field, a value or a function
                SELECT n a ^b FROM t => expected a comma or FROM, but found 'b'
                SELECT t.^, FROM t => expected a field's name
                SELECT ^group FROM t => put it in `backticks`
                SELECT n AS ^'x' FROM t => quote a name with `backticks`
                SELECT n FROM t WHERE ok ^trailing => expected the next clause or the end of the query
                SELECT n FROM t WHERE 1 < n ^< 3 => join several with AND
                SELECT n FROM t GROUP BY W ^WHERE ok => the order is SELECT, FROM, WHERE
                SELECT ^'abc FROM t => this text never ends
                SELECT ^`abc FROM t => this name never ends
                SELECT n FROM t ^/* abc => this comment never ends
                SELECT ^`` FROM t => this name is empty
                SELECT n FROM ^` ` => the input's name is blank
                SELECT n FROM trades^.csv => can't hold a dot
                SELECT ^0x1F FROM t => neither a number nor a name
                SELECT n FROM t TumblingWindow(^5s) => put a duration in 'quotes'
                SELECT n FROM t WHERE ok ^&& ok => write AND
                SELECT n FROM t WHERE side = ^‘buy’ => curly quote
                SELECT n ^\u001b FROM t => the character U+001B
                SELECT n FROM t WITH (TIMESTAMP ^'ts') => expected =
                SELECT n FROM t WITH (TIMESTAMP=^) => expected the option's value
                SELECT n FROM t WITH (^) => expected a name
                """.lines();
    }

    static Stream<String> meaning() {
        return """
                SELECT ^prise FROM t => there is no field 'prise'. Did you mean 'price'?
                SELECT t.^quantity FROM t => The fields are ts, side, price
                SELECT ^window_start FROM t W => Did you mean window_start()?
                SELECT n FROM t WHERE ok = ^TRU => Did you mean 'TRUE'?
                SELECT n + 1 AS m FROM t WHERE ^m > 1 => 'm' is an alias
                SELECT sum(n) AS total FROM t W HAVING ^totl > 1 => Did you mean 'total'?
                SELECT ^smu(n) FROM t W => Did you mean 'sum'?
                SELECT n FROM t GROUP BY n, ^TumbleWindow('1m') => Did you mean 'TumblingWindow'?
                SELECT n, price AS ^n FROM t => two columns are named 'n'
                SELECT n, ^* FROM t => two columns are named 'n'
                SELECT ^"price" FROM t => write `price` for the column, or 'price' for the text
                SELECT sum(n) AS total FROM t W HAVING ^"total" > 1 => is ambiguous
                SELECT ok, 1 + ^ok FROM t => + needs a number, but ok is BOOLEAN
                SELECT n * ^'abc' FROM t => 'abc' is not one
                SELECT n FROM t WHERE n = ^'abc' => 'abc' is not one
                SELECT n FROM t WHERE ^n => WHERE needs a condition, but n is BIGINT
                SELECT n FROM t WHERE ok AND ^side => AND needs a condition
                SELECT n FROM t WHERE ts ^> 5 => ts is TIMESTAMP and 5 is BIGINT, which don't compare
                SELECT n FROM t WHERE ok ^= 1 => compare a BOOLEAN with TRUE or FALSE
                SELECT n FROM t WHERE raw ^= 'a' => compare BYTES with BYTES
                SELECT n FROM t WHERE ts > ^'03/04/2024' => is not a time
                SELECT ^TIMESTAMP '2024-02-30' FROM t => is not a time
                SELECT fine ^* fine FROM t => 40 digits after the point
                SELECT ^1e999 FROM t => too large for a DOUBLE
                SELECT ^0.000000000000000000000000000000000000001 FROM t => more than the 38 digits
                SELECT sum(^ts) FROM t W => sum can't take a TIMESTAMP
                SELECT max(^'abc') FROM t W => 'abc' is not one
                SELECT ^sum(*) FROM t W => sum takes one argument
                SELECT ^count() FROM t W => write count(*) or count(x)
                SELECT ^window_end(n) FROM t W => can't take 1 argument: write window_end()
                SELECT sum(^max(n)) FROM t W => can't stand inside an aggregate
                SELECT n FROM t WHERE ^sum(n) > 1 W => use HAVING
                SELECT n FROM t GROUP BY ^sum(n), W => can't stand in GROUP BY
                SELECT sum(n) AS s FROM t GROUP BY ^s, W => can't be a key
                SELECT n FROM t GROUP BY ^2, W => a position from 1 to 1
                SELECT n FROM t GROUP BY ^'side', W => is a constant
                SELECT ^TumblingWindow('1m') FROM t => put it by itself in GROUP BY
                SELECT n FROM t GROUP BY TumblingWindow('1h'), ^W => two windows
                SELECT n FROM t TumblingWindow(^'0s') => the window's size is 0
                SELECT n FROM t TumblingWindow(^-5) => not negative
                SELECT n FROM t TumblingWindow(^n) => needs its size as a literal
                SELECT n FROM t TumblingWindow(^'5 minutes') => Did you mean 'm'?
                SELECT n FROM t TumblingWindow(^'5sec') => Did you mean 's'?
                SELECT n FROM t TumblingWindow(^'5min') => Did you mean 'm'?
                SELECT n FROM t TumblingWindow(^'1M') => The units are ns, us, ms, s, m, h, d
                SELECT n FROM t TumblingWindow(^'1m30') => not a length of time
                SELECT n FROM t TumblingWindow(^'0.5ns') => whole nanoseconds
                SELECT n FROM t TumblingWindow(^'99999999999999999999d') => at most 100 years
                SELECT n FROM t WITH (TIMESTAMP=^'n') => a number with no unit: add TIMEUNIT
                SELECT n FROM t WITH (TIMESTAMP=^'tss') => Did you mean 'ts'?
                SELECT n FROM t WITH (TIMESTAMP=^'ok') => is BOOLEAN
                SELECT n FROM t WITH (TIMESTAMP='n', TIMEUNIT=^'millis') => Did you mean 'ms'?
                SELECT n FROM t WITH (^TIMEUNIT='ms') => needs a time field
                SELECT n FROM t WITH (TIMESTAMP='ts', ^MAXOUTOFORDER='1s') => Did you mean 'MAXOUTOFORDERNESS'?
                SELECT n FROM t WITH (TIMESTAMP='ts', ^timestamp='ts') => given twice
                SELECT n FROM t WITH (TIMESTAMP='ts', MAXSKEW=^-1) => not negative
                """.lines();
    }

    static Stream<String> unsupported() {
        return """
                SELECT n FROM t ^SlidingWindow('1m', '5s') => SlidingWindow is not supported
                SELECT n FROM t GROUP BY n, ^SessionWindow('1m') => SessionWindow is not supported
                SELECT n FROM t GROUP BY n, ^GLOBAL WINDOW TRIGGER WHEN ok => GLOBAL WINDOW is not supported
                SELECT n FROM t ^TumblingWindow('1m') => processing time is not supported
                SELECT n FROM t TumblingWindow('1m', ^'5s') => offset is not supported
                SELECT n FROM t TumblingWindow(^INTERVAL '5' MINUTE) => INTERVAL is not supported
                SELECT ^sum(n) FROM t => sum with no window is not supported
                SELECT n FROM t GROUP BY ^n => GROUP BY with no window is not supported
                SELECT n FROM t HAVING ^ok => HAVING with no window is not supported
                SELECT n FROM t ^JOIN u ON ok => JOIN is not supported
                SELECT n FROM t a ^LEFT JOIN u ON ok => JOIN is not supported
                SELECT n FROM t^, u => JOIN is not supported
                SELECT n FROM t W ^ORDER BY n => ORDER BY is not supported
                SELECT n FROM t ^LIMIT 5 => LIMIT is not supported
                SELECT ^DISTINCT n FROM t => DISTINCT is not supported
                SELECT count(^DISTINCT n) FROM t W => DISTINCT is not supported
                SELECT ^CASE WHEN ok THEN 1 END FROM t => CASE is not supported
                SELECT n ^IN (1, 2) FROM t => IN is not supported
                SELECT n FROM t WHERE n ^NOT BETWEEN 1 AND 2 => NOT BETWEEN is not supported
                SELECT n FROM t WHERE side ^like 'b%' => LIKE is not supported
                SELECT n FROM t WHERE ok IS ^TRUE => IS TRUE is not supported
                SELECT ^CAST(n AS DOUBLE) FROM t => CAST is not supported
                SELECT ^extract(hour FROM ts) FROM t => EXTRACT is not supported
                SELECT n^::DOUBLE FROM t => CAST is not supported
                SELECT side ^|| 'x' FROM t => || is not supported
                SELECT ^side.name FROM t => nested path is not supported
                SELECT t.side^.name FROM t => nested path is not supported
                SELECT side^[0] FROM t => nested path is not supported
                SELECT sum(n) ^OVER (PARTITION BY side) FROM t => OVER is not supported
                SELECT sum(n) ^FILTER (WHERE ok) FROM t W => FILTER is not supported
                SELECT n FROM t WITH (TIMESTAMP='ts', ^IDLETIMEOUT='1s') => IDLETIMEOUT is not supported
                SELECT n FROM t ^MATCH_RECOGNIZE (PATTERN (a)) => MATCH_RECOGNIZE is not supported
                SELECT n FROM (^SELECT n FROM t) => a subquery is not supported
                SELECT n FROM t WHERE n > (^SELECT 1) => a subquery is not supported
                SELECT n FROM t ^UNION ALL SELECT n FROM t => UNION is not supported
                ^WITH u AS (SELECT n FROM t) SELECT n FROM u => WITH before SELECT is not supported
                ^CREATE STREAM t (n BIGINT) => CREATE is not supported
                SELECT n FROM t; ^SELECT n FROM t => more than one statement is not supported
                """.lines();
    }

    @ParameterizedTest
    @MethodSource({"syntax", "meaning", "unsupported"})
    void refusesAtTheSpot(String line) {
        String[] parts = line.split(" => ");
        String marked = parts[0].replaceAll("\\bW\\b", "TumblingWindow('1m') WITH (TIMESTAMP='ts')");
        QueryException error = refusal(marked.replace("^", ""), SCHEMA);
        assertThat(error).as(line).hasMessageContaining(parts[1]);
        assertThat(error.column()).as(error.getMessage()).isEqualTo(marked.indexOf('^') + 1);
    }

    @Test
    void countsLinesOfAnyEndingAndColumnsInCharacters() {
        QueryException error = refusal("SELECT -- one\r\n n,\r/* \n */\t'😀', prise\nFROM t", SCHEMA);
        assertThat(error.line()).isEqualTo(4);
        assertThat(error.getMessage()).endsWith("at line 4, column 10:\n   */ '😀', prise\n           ^");
    }

    @Test
    void cutsALongLineAroundTheSpot() {
        String terms = "n + ".repeat(500);
        String[] lines = refusal("SELECT " + terms + "prise + " + terms + "1 FROM t", SCHEMA)
                .getMessage()
                .split("\n");
        assertThat(lines[2]).startsWith("  ...").endsWith("...").hasSizeLessThan(120);
        assertThat(lines[2].indexOf("prise")).isEqualTo(lines[3].indexOf('^'));
    }

    @Test
    void keepsControlCharactersOutOfMessages() {
        assertThat(refusal("SELECT `\u001b[2J\u202e` FROM t", SCHEMA).getMessage())
                .doesNotContain("\u001b", "\u202e");
        assertThat(refusal("SELECT '\ud83d' FROM t", SCHEMA)).hasMessageContaining("half of a surrogate pair");
    }
}
