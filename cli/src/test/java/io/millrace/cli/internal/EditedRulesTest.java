package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Changes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits of SQL whose state comes of decisions, or of a table's changes. */
class EditedRulesTest {
    private static final Schema ORDER =
            Schema.builder().timestamp("ts").string("acct").int64("q").build();
    private static final Schema CHANGE = Changes.tableOf(ORDER);

    @TempDir
    Path folder;

    private final List<String> results = new ArrayList<>();
    private long second;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(q) OVER (PARTITION BY acct) AS pos FROM orders COMMIT WHEN pos <= %d",
                "SELECT sum(q) AS pos FROM orders GROUP BY acct COMMIT pos WHEN pos <= %d",
                "SELECT sum(q) OVER (PARTITION BY acct ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) AS pos FROM orders COMMIT WHEN pos <= %d WITH (TIMESTAMP = 'ts')",
                "SELECT pos FROM (SELECT sum(q) OVER (PARTITION BY acct) AS pos, abs(pos) <= %d AS ok FROM orders COMMIT WHEN ok)"
            })
    void anotherLimitKeepsTheStateAndARebuildObeysTheOldOne(String sql) {
        order(sql.formatted(1000), journal(), 100, 1000, 10);
        order(sql.formatted(5000), journal(), 3000, 3000);
        order(sql.formatted(50), journal().rebuild(), 1);

        assertThat(results).containsExactly("[100]", "[1100]", "[110]", "[3110]", "[6110]", "[3111]");
    }

    @Test
    void clausesThatAreMergedPassOnWhatEitherRefused() {
        String sum = "SELECT sum(q) OVER (PARTITION BY acct) AS pos FROM orders ";
        order(sum + "COMMIT WHEN pos <= 1000 COMMIT WHEN q > 5", journal(), 100, 1000, 3);
        order(sum + "COMMIT WHEN pos <= 9000 AND q > 0", journal().rebuild(), 1, -7);
        order(sum + "COMMIT WHEN pos <= 9999", journal().rebuild(), 1);

        assertThat(results).containsExactly("[100]", "[1100]", "[103]", "[101]", "[94]", "[102]");
    }

    @Test
    void anEditedFilterOfChangesIsRefusedAndARebuildGivesTheNewTotal() {
        String sql = "SELECT sum(q) AS total FROM orders WHERE q > %d";
        insert(sql.formatted(0), journal(), 5, 50);
        insert(sql.formatted(0) + " -- the same", journal(), 100);

        assertThatThrownBy(() -> insert(sql.formatted(10), journal()))
                .hasMessageContainingAll("the table 'orders'", "rebuild", "the sink 'output'");
        insert(sql.formatted(10), journal().rebuild().allowLoss(), 1000);
        assertThat(results).containsExactly("[5]", "[55]", "[155]", "[1150]");
    }

    /** LIKE is no key, and so is planned as an earlier release planned the equality. */
    @Test
    void aLookupThatGainsAConstantKeyIsRefusedUntilItIsRebuilt() {
        String sql = "SELECT l.q FROM orders o LEFT JOIN limits l ON l.acct %s 'most'";
        lookUp(sql.formatted("LIKE"), journal(), "most", "least");
        assertThatThrownBy(() -> lookUp(sql.formatted("="), journal())).hasMessageContaining("rebuild");
        lookUp(sql.formatted("="), journal().rebuild());
        lookUp(
                "SELECT l.q FROM orders o LEFT JOIN limits l ON TRUE WHERE l.acct = 'least'",
                journal().rebuild());

        assertThat(results).containsExactly("[null]", "[1]", "[2]");
    }

    /** Publishes limits of these names, and then one order. */
    private void lookUp(String sql, JournalOptions journal, String... names) {
        Pipeline pipeline = Pipeline.named("rules");
        Query.parse(sql)
                .addTo(pipeline, Inputs.none().stream("orders", ORDER).table("limits", ORDER))
                .to("output", row -> results.add(row.toMap().values().toString()));
        try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
            Publisher limits = job.publisher("limits");
            for (String name : names) {
                limits.row().set(ORDER.stringField("acct"), name).set(ORDER.longField("q"), ++second);
                limits.publish();
            }
            Publisher orders = job.publisher("orders");
            orders.row();
            orders.publish();
        }
    }

    private void order(String sql, JournalOptions journal, long... quantities) {
        publish(sql, ORDER, journal, row -> {}, quantities);
    }

    private void insert(String sql, JournalOptions journal, long... quantities) {
        publish(
                sql,
                CHANGE,
                journal,
                row -> Changes.of(CHANGE).orElseThrow().insert(row, Long.toString(second)),
                quantities);
    }

    private void publish(
            String sql, Schema schema, JournalOptions journal, Consumer<RowWriter> mark, long... quantities) {
        Pipeline pipeline = Pipeline.named("rules");
        Query.parse(sql)
                .addTo(pipeline, schema)
                .to("output", row -> results.add(row.toMap().values().toString()));
        try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
            Publisher orders = job.publisher("orders");
            for (long q : quantities) {
                mark.accept(orders.row()
                        .set(schema.timestampField("ts"), Instant.ofEpochSecond(++second))
                        .set(schema.stringField("acct"), "a")
                        .set(schema.longField("q"), q));
                orders.publish();
            }
        }
    }

    private JournalOptions journal() {
        return JournalOptions.in(folder);
    }
}
