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
                SELECT ^window_start FROM t => and no window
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
                SELECT sum(^*) FROM t W => * is not a value
                SELECT ^count(n, ok) FROM t W => can't take 2 arguments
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
                SELECT n FROM t TumblingWindow(^n) => has to be written out
                SELECT n FROM t TumblingWindow(^'5 minuts') => Did you mean 'm'?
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
            SELECT ^expr('n + 1') FROM t => the function expr is not supported
            SELECT ^lead(n) OVER () FROM t => use lag
            SELECT n FROM t GROUP BY ^TUMBLE(ts) => with the time and then its lengths
            SELECT 1 FROM t ^CROSS JOIN t u => a cross join, of every row with every row, is not supported: use JOIN with ON
            SELECT n FROM t a ^RIGHT JOIN u ON ok => swap the two sides
            SELECT n FROM t ^FULL OUTER JOIN u ON ok => FULL JOIN is not supported
            SELECT n FROM t WHERE n > (^SELECT 1) => a subquery outside FROM is not supported
            SELECT n FROM t WHERE n IN (^SELECT n FROM u) => a subquery outside FROM is not supported
            SELECT n FROM t ^UNION SELECT n FROM t => UNION without ALL is not supported
            SELECT n FROM t ^EXCEPT SELECT n FROM t => EXCEPT is not supported
            SELECT n FROM t LIMIT 5 ^OFFSET 2 => OFFSET is not supported
            SELECT ^median(DISTINCT n) FROM t W => DISTINCT in median is not supported
            SELECT sum(n) OVER (ROWS BETWEEN 1 PRECEDING AND ^1 FOLLOWING) FROM t => does not end at the current row
            SELECT n FROM t UNION ALL SELECT n FROM t ORDER BY ^n => ORDER BY over a UNION
            SELECT n FROM t ^ANTI JOIN u USING (n) => write LEFT JOIN, and WHERE its key IS NULL
            SELECT n FROM t ^SEMI JOIN u USING (n) => SEMI JOIN is not supported
            SELECT n FROM t ^OUTER JOIN u USING (n) => OUTER JOIN is not supported
            SELECT n FROM t LEFT JOIN ^unnest(side) x ON TRUE => CROSS JOIN unnest(array)
            SELECT DISTINCT ^ON (n) FROM t => write QUALIFY
            SELECT n FROM ^read_csv('a.csv') => give the file after the query
            SELECT trim(^BOTH 'x' FROM side) FROM t => write trim(text, characters)
            SELECT string_agg(side, ',' ^ORDER BY n) FROM t => takes its values by event time
            SELECT sum(n) OVER (ORDER BY ^ts DESC) FROM t => DESC in OVER is not supported
            SELECT format(^'{} x', side) FROM t => join texts with ||
            SELECT date_diff(^'second', ts, ts) FROM t => the unit comes last
            WITH big AS (SELECT n FROM t) SELECT n FROM ^bigg => defines 'big' and never reads it
            CREATE STREAM trades WITH (TIMESTAMP='ts'); SELECT n FROM ^trade => defines 'trades' and never reads it
            SELECT 1 FROM t a JOIN t b ^WITHIN 30 SECONDS ON a.n = b.n => give ON the bound
            SELECT 1 FROM t a LOOKUP JOIN t b ON ^a.n = a.n => are the same field
            ^DELETE FROM t => DELETE is not supported
            SELECT n FROM t GROUP BY ^GROUPING SETS (n) => GROUPING SETS is not supported
            """.lines();
    }

    static Stream<String> clauses() {
        return """
            SELECT n FROM t; ^SELECT n FROM t => a statement follows the SELECT
            ^CREATE STREAM t (n BIGINT) => no SELECT follows
            CREATE STREAM t (n ^BIGNT); SELECT n FROM t => Did you mean 'BIGINT'?
            CREATE STREAM t (n INT, ^n INT); SELECT n FROM t => two fields are named 'n'
            CREATE STREAM ^t (n DOUBLE); SELECT n FROM t => declares 'n' as DOUBLE, but its rows have BIGINT
            SELECT n FROM t WITH (TIMESTAMP=^'n + 1') => select that AS ts
            WITH a AS (SELECT n FROM t), ^A AS (SELECT n FROM t) SELECT n FROM a => declared twice
            SELECT n FROM ^'trades.csv' => give the file after the query
            SELECT n FROM t JOIN ^u ON ok => nothing says what 'u' holds
            SELECT a.n FROM t a JOIN t b ^WHERE ok => expected ON
            SELECT 1 FROM t JOIN ^t ON TRUE => give one an alias
            SELECT a.n FROM t a ^JOIN t b ON a.n = b.n WITH (TIMESTAMP='ts') => would keep their rows for ever
            SELECT a.n FROM t a ^JOIN t b ON a.ts <= b.ts WITH (TIMESTAMP='ts') => would keep their rows for ever
            SELECT a.n FROM t a ^JOIN t b ON a.ts = b.ts => TIMESTAMP option
            SELECT a.n FROM t a ^ASOF JOIN t b ON a.ts = b.ts WITH (TIMESTAMP='ts') => needs the condition a.ts >= b.ts
            SELECT sum(sum(n)) OVER (ORDER BY ^ts RANGE '5s' PRECEDING) FROM t W => order a window's results by its end
            SELECT ^n FROM t a LOOKUP JOIN t b ON a.n = b.n => write a.n or b.n
            SELECT b.^nn FROM t a LOOKUP JOIN t b ON a.n = b.n => Did you mean 'n'?
            SELECT 1 FROM t a LOOKUP JOIN t b ON ^lag(a.n) = b.n => can't stand in ON
            SELECT n FROM t UNION ALL ^SELECT n, ok FROM t => has 1 columns and this one 2
            SELECT n FROM t ORDER BY ^n => this SELECT has none
            SELECT n FROM t W LIMIT ^1.5 => give a whole number
            SELECT n FROM t LIMIT 1 ^LIMIT 2 => LIMIT is given twice
            SELECT n FROM t ^SlidingWindow('1m') => for its size and its slide
            SELECT n FROM t CountingWindow(^'5s') => counts rows
            SELECT n FROM t TumblingWindow(^INTERVAL '1' MONTH) => has no fixed length
            SELECT n FROM t ^SlidingWindow('1000d', '1ms') => past the limit of 1000000
            SELECT n FROM t W HAVING ^unnest(side) = 1 => unnest gives rows
            SELECT unnest(^n) FROM t => unnest needs an array
            SELECT n FROM t GLOBAL WINDOW TRIGGER WHEN ^now() > ts => a trigger sees only
            SELECT n FROM t WITH (TIMEZONE=^'America/New_Yrok') => Did you mean 'America/New_York'?
            SELECT sum(n) OVER ^w FROM t => there is no window 'w'
            SELECT sum(n) OVER (ORDER BY ^ts RANGE INTERVAL '5' MINUTE PRECEDING) FROM t => name the time field
            SELECT sum(n) OVER (ORDER BY ts RANGE ^5 PRECEDING) FROM t WITH (TIMESTAMP='ts') => 5 has no unit
            SELECT ^latest(n) OVER (ROWS 2 PRECEDING) FROM t => takes no frame
            SELECT ^abs(n) OVER () FROM t => abs is no aggregate
            SELECT lag(n, ^0) FROM t => a whole number from 1 to 1000000
            SELECT percentile(n, ^95) FROM t W => a fraction from 0 to 1
            SELECT 1 + ^changed_cols('', TRUE, n) FROM t => gives several columns
            SELECT ^window_end() FROM t => needs a window
            SELECT ^n.x FROM t => n is BIGINT, which has no parts
            SELECT ^ts - 1 FROM t => move a time with + INTERVAL
            SELECT ts + ^INTERVAL '5' FROM t => has no unit
            SELECT ^INTERVAL '5' MINUTE FROM t => an INTERVAL is not a value
            SELECT CAST(n AS ^DECIMAL) FROM t => needs its digits and its scale
            SELECT CAST(^n AS TIMESTAMP) FROM t => to_timestamp()
            SELECT CASE WHEN ok THEN 1 ^FROM t => END
            SELECT n FROM t WHERE n NOT ^5 => expected IN, BETWEEN or LIKE
            SELECT count(*) FROM (SELECT n FROM t W) ^TumblingWindow('1h') WITH (ALLOWEDLATENESS='1s') => may fire again
            """.lines();
    }

    @ParameterizedTest
    @MethodSource({"syntax", "meaning", "unsupported", "clauses"})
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
