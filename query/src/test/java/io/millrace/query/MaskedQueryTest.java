package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.Adapter;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowBatch;
import io.millrace.engine.RowStream;
import io.millrace.engine.TestJob;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.row.FieldType;
import io.millrace.row.MaskKey;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TokenList;
import io.millrace.row.internal.RowText;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MaskedQueryTest {
    private static final MaskKey KEY = MaskKey.of("0123456789abcdef0123456789abcdef");
    private static final String A = "4111111111111111";
    private static final String B = "5500005555555559";
    private static final String MAIL = "ann's@example.com";
    private static final List<String> VALUES = List.of(A, B, MAIL, "340000000000009", "unknown");
    private static final String TIMED = " WITH (TIMESTAMP = 'ts')";

    static Stream<String> queries() {
        return Stream.of(
                "SELECT *, card = '$A', card <> $B AS other_than, '$M' = card AS mail, card = other AS same FROM p -- was '$A'\n",
                "SELECT n FROM p WHERE card IN ('$A', $B, \"$B\", other, NULL) AND card NOT IN ['$M'] /* $A */ OR '$B' IN (card, other)",
                "SELECT CASE card WHEN '$A' THEN 1 WHEN other THEN 2 END AS a, CASE WHEN n > 4 THEN card ELSE '$B' END AS b, if(n > 2, '$A', card) = other AS c FROM p",
                "SELECT nullif(card, '$A') AS a, nullif('$B', card) AS b, coalesce(card, other, 'unknown') AS c, card IS DISTINCT FROM '$A' AS d, card IS NULL AS e FROM p",
                "SELECT lag(card, 1, '$B') OVER (PARTITION BY other) AS a, a = '$A' AS b, latest(card, '$A') AS c, had_changed(card) AS d, changed_col(TRUE, card) AS e FROM p",
                "CREATE VIEW unused AS SELECT n FROM p WHERE card = '$B'; CREATE VIEW v AS SELECT card AS pan FROM p UNION ALL SELECT other FROM p UNION ALL SELECT NULL FROM p;"
                        + " SELECT * FROM (SELECT pan AS x FROM v) WHERE x <> '$A'",
                "SELECT card, count(DISTINCT other) AS a, first_value(other) AS b, max_by(other, n) AS c, collect(other) AS d, deduplicate(other) AS e, top_n(other, 2, n) AS f,"
                        + " array_contains(d, '$A') AS g, array_length(e) AS h, sum(n) FILTER (WHERE other = '$B') AS i FROM p GROUP BY card, TumblingWindow('20s') HAVING card <> '$M' OR b = '$A'"
                        + TIMED,
                "SELECT card, count(DISTINCT other) OVER w AS a, last_value(other) OVER w = '$A' AS b, array_contains(collect(other) OVER w, card) AS c FROM p"
                        + " WINDOW w AS (PARTITION BY card ORDER BY ts RANGE INTERVAL '9' SECOND PRECEDING)" + TIMED,
                "SELECT DISTINCT card FROM p",
                "SELECT count(*) OVER w AS c FROM p WINDOW w AS (PARTITION BY card = '$B', n * 100000 > 400000), unused AS (PARTITION BY card = '$A')",
                "SELECT * FROM p MATCH_RECOGNIZE (PARTITION BY card ORDER BY ts MEASURES FIRST(x.other) AS a, y.other = '$B' AS b, count(DISTINCT other) AS c"
                        + " PATTERN (x+ y) DEFINE x AS other <> '$A', y AS other IN ('$A', '$B') AND PREV(other) <> '$M')"
                        + TIMED,
                "SELECT DISTINCT other FROM p GROUP BY card, other, TumblingWindow('20s') LIMIT 2" + TIMED,
                "SELECT card, sum(n) AS s FROM p GROUP BY card, TumblingWindow('3s') FILL PREVIOUS" + TIMED,
                "SELECT last_card, count(*) AS c FROM (SELECT other, last_value(card) AS last_card FROM p GROUP BY other) GROUP BY last_card",
                "SELECT card, n FROM p QUALIFY row_number() OVER (PARTITION BY other ORDER BY n DESC) <= 2",
                "SELECT card, sum(n) OVER (PARTITION BY card) AS s FROM p COMMIT WHEN card <> '$A'",
                "SELECT rules(card = '$A' AS blocked, card IN ('$B', '$M') AS watched) AS reasons FROM p",
                "SELECT p.n, t.why FROM p LEFT JOIN t ON p.card = t.card AND t.card <> '$B'",
                "SELECT p.n, why FROM p JOIN t USING (card)",
                "SELECT a.n, b.n AS m FROM p a JOIN p b ON a.card = b.other AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '3' SECOND WHERE b.card = '$A'"
                        + TIMED,
                "CREATE STREAM p (flagged AS card = '$A', t2 AS if(card = '$B', ts + INTERVAL '1' SECOND, ts)); SELECT count(*) FILTER (WHERE flagged) AS c FROM p GROUP BY TumblingWindow('5s') WITH (TIMESTAMP = 't2')",
                "CREATE TABLE o (pan STRING, n BIGINT); INSERT INTO o SELECT card, n FROM p WHERE card = '$A'");
    }

    @ParameterizedTest
    @MethodSource("queries")
    void answersAsTheUnmaskedQueryAndStoresNoValue(String template) {
        String sql = filled(template);
        Pipeline masked = planned(sql, FieldType.MASKED_STRING, KEY);
        String stored = ((Graph) masked.graph()).code().queries().get(0);
        // A number beside clear text compares as a number, and fails on the other values.
        String expected = answers(planned(sql.replaceAll("(?<=[ (])(" + B + ")", "'$1'"), FieldType.STRING, KEY));

        assertThat(expected).isNotEmpty();
        assertThat(answers(masked)).isEqualTo(tokenized(expected));
        assertThat(stored + masked.explain(JobOptions.inline())).doesNotContain(A, B, "example.com");
        assertThat(planned(stored, FieldType.MASKED_STRING, null).explain(JobOptions.inline()))
                .isEqualTo(masked.explain(JobOptions.inline()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        SELECT card + 1 FROM p | needs the clear value of card
        SELECT -card FROM p | needs the clear value of card
        SELECT n FROM p WHERE card LIKE '$A%' | needs the clear value of card
        SELECT n FROM p WHERE card > '$M' | needs the clear value of card
        SELECT n FROM p WHERE card BETWEEN '$A' AND $B | needs the clear value of card
        SELECT sha256(card) FROM p | select its token, which is a hash already
        SELECT substring(card, 1, 6) FROM p | KEEP FIRST 6 AS bin
        SELECT concat(card, 'x') FROM p | needs the clear value of card
        SELECT [card] FROM p | needs the clear value of card
        SELECT card.x FROM p | needs the clear value of card
        SELECT CAST(card AS STRING) FROM p | needs the clear value of card
        SELECT TRY_CAST(card AS BIGINT) FROM p | needs the clear value of card
        SELECT max(card) FROM p | can't take a masked field
        SELECT min_by(n, card) FROM p | needs the clear value of card
        SELECT unnest(collect(card)) FROM p GROUP BY TumblingWindow('1s') | array_contains
        SELECT card FROM p GROUP BY card, TumblingWindow('1s') ORDER BY card | ORDER BY needs the clear value
        SELECT n FROM p QUALIFY row_number() OVER (ORDER BY card DESC) = 1 | ORDER BY needs the clear value
        SELECT * FROM p MATCH_RECOGNIZE (MEASURES x.n AS a PATTERN (x) DEFINE x AS card > PREV(card)) | needs the clear value
        SELECT * FROM p MATCH_RECOGNIZE (ORDER BY ts, card MEASURES x.n AS a PATTERN (x)) WITH (TIMESTAMP = 'ts') | card
        SELECT n FROM p WHERE card = note | declare the field that it comes from as STRING MASKED too
        SELECT n FROM p WHERE card IN (note, '$M') | as STRING MASKED too
        SELECT n FROM p WHERE '$A' IN (card, note) | as STRING MASKED too
        SELECT '$A' AS x, card = x AS y FROM p | write a value in quotes just here
        SELECT card = 4.5 FROM p | write a value in quotes just here
        SELECT n FROM p JOIN t ON p.card = t.why | p.card is masked and t.why is not
        SELECT n FROM p, t WHERE t.number = p.card | p.card is masked and t.number is not
        SELECT card FROM p UNION ALL SELECT note FROM p | is masked in another SELECT
        SELECT nope FROM p WHERE card = '$M' OR card = $A | there is no field 'nope'
        SELECT n FORM p WHERE card = '$A' | at line 1
        CREATE STREAM p (n BIGINT MASKED); SELECT n FROM p WHERE card = '$M' | declare the field STRING MASKED
        CREATE STREAM p (card STRING MASKED KEEP FIRST 8 AS bin); SELECT n FROM p | keep 1 to 6
        SELECT count(*) FROM p GROUP BY TumblingWindow('1s') WITH (TIMESTAMP = 'card') | a token is no time
        """)
    void refusesWhatATokenCantGiveAndQuotesNoValue(String template, String words) {
        assertThatThrownBy(() -> planned(filled(template), FieldType.MASKED_STRING, KEY))
                .isInstanceOf(QueryException.class)
                .hasMessageContaining(words)
                .message()
                .doesNotContain(A, B, "example.com");
    }

    @Test
    void everyOtherFunctionRefusesAMaskedArgument() {
        Set<String> taking = new TreeSet<>();
        for (FunctionDefinition function : BuiltIns.FUNCTIONS.definitions()) {
            for (String arguments : List.of(
                    "card",
                    "card, 1",
                    "card, 'a'",
                    "'a', card",
                    "1, card",
                    "card, card",
                    "card, 1, 2",
                    "card, 'a', 'b'",
                    "'a', 'b', card",
                    "'a', card, 'b'",
                    "'a', 1, card")) {
                try {
                    planned(
                            "SELECT " + function.name() + "(" + arguments + ") AS x FROM p",
                            FieldType.MASKED_STRING,
                            KEY);
                    taking.add(function.name());
                } catch (QueryException refused) {
                    // That is the rule.
                }
            }
        }
        // These count, test for NULL, or pass a value on. So do greatest and least, of one argument.
        assertThat(String.join(" ", taking))
                .isEqualTo(
                        "acc_count coalesce collect count deduplicate first_value greatest had_changed if_null is_not_null is_null lag last_value latest least max_by min_by nth_value null_if top_n");
    }

    @Test
    void aLiteralNeedsTheKeyAndATokenHasToBeOfIt() {
        String foreign =
                "SELECT n FROM p WHERE card = '" + MaskKey.of("x".repeat(32)).token(A) + "'";

        assertThatThrownBy(() -> planned(filled("SELECT n FROM p WHERE card = '$A'"), FieldType.MASKED_STRING, null))
                .hasMessageContaining("there is no mask key");
        assertThatThrownBy(() -> TestJob.start(planned(foreign, FieldType.MASKED_STRING, KEY)))
                .hasMessageContaining("a token of another mask key");
    }

    @Test
    void aQueryThatRunsByItselfKeepsTheDeclaredDigits() {
        List<Map<String, @Nullable Object>> results = new ArrayList<>();
        Query query = Query.parse(
                filled(
                        "CREATE STREAM p (card STRING MASKED KEEP FIRST 6 AS bin KEEP LAST 4 AS last4, visa AS bin LIKE '4%'); SELECT * FROM p WHERE card = '$A'"));
        try (QueryRun run = query.maskKey(KEY).start().addSink(results::add)) {
            run.emit(Map.of("card", A));
            run.emit(Map.of("card", B));
        }
        assertThat(results)
                .containsExactly(Map.of("card", KEY.token(A), "bin", "411111", "last4", "1111", "visa", true));
    }

    @Test
    void maskingAllocatesNothing() {
        Schema schema = Schema.builder()
                .masked("card")
                .firstDigits("bin", "card", 6)
                .lastDigits("last4", "card", 4)
                .build();
        StringField card = schema.stringField("card");
        TokenList watched = KEY.tokens(List.of(MAIL));
        Pipeline pipeline = Pipeline.named("quiet").maskKey(KEY).rememberRequests(Duration.ofHours(1));
        RowStream answers = Query.parse(
                        filled("SELECT bin, card IN ('$B') AS blocked, count(*) OVER (PARTITION BY card) AS n FROM p"))
                .applyTo(pipeline.input("p", schema).filter(row -> !watched.contains(row, card)));
        answers.reply();
        RowWriter answer = answers.schema().newRow();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int rounds = 10_000;
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("p");
            RowBatch batch = publisher.newBatch(1);
            long before = 0;
            for (int i = -rounds; i < rounds; i++) {
                before = i == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
                publisher.row().set(card, A);
                publisher.publish();
                publisher.check(answer, A);
                batch.add().set(card, B);
                publisher.publish(batch);
            }
            // One object for each round would be 16 times this. The JIT compiler may cause a few of its own.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
        }
    }

    private static String filled(String template) {
        return template.replace("$A", A).replace("$B", B).replace("$M", MAIL.replace("'", "''"));
    }

    private static String tokenized(String text) {
        return VALUES.stream()
                .reduce(text, (soFar, value) -> soFar.replace('"' + value + '"', '"' + KEY.token(value) + '"'));
    }

    private static Pipeline planned(String sql, FieldType secret, @Nullable MaskKey key) {
        Pipeline pipeline =
                key == null ? Pipeline.named("q") : Pipeline.named("q").maskKey(key);
        Query query = Query.parse(sql);
        Inputs inputs = Inputs.none().stream(
                "p",
                Schema.builder()
                        .timestamp("ts")
                        .field("card", secret)
                        .field("other", secret)
                        .int64("n")
                        .string("note")
                        .build());
        if (query.inputNames().contains("t")) {
            Schema table = Schema.builder()
                    .field("card", secret)
                    .string("why")
                    .field("number", FieldType.number(16, 0))
                    .build();
            inputs = inputs.table("t", Adapter.ofMaps(table).source(List.of()));
        }
        query.addTo(pipeline, inputs).to(row -> {});
        return pipeline;
    }

    /** The values alone, since a column with no alias is named by its text. */
    private static String answers(Pipeline pipeline) {
        Random random = new Random(4);
        Supplier<@Nullable String> values =
                () -> random.nextInt(6) == 0 ? null : VALUES.get(random.nextInt(VALUES.size()));
        TestJob job = TestJob.start(pipeline);
        try (job) {
            if (pipeline.graph().steps().stream().anyMatch(step -> step.name().equals("t"))) {
                job.send("t", A, "stolen", null).send("t", B, "lost", null);
            }
            for (int i = 0; i < 200; i++) {
                job.send("p", Instant.ofEpochSecond(i), values.get(), values.get(), random.nextInt(9), "x");
            }
        }
        return job.drain("sink").stream()
                .flatMap(row -> row.schema().fields().stream().map(field -> RowText.value(row, field)))
                .collect(Collectors.joining(" "));
    }
}
