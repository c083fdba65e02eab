package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Changes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Sink;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After random inserts, updates and deletes, what a sink holds equals DuckDB's answer on the table that they leave. */
class ChangesAgainstDuckDbTest {
    private static final Schema CHANGE = Changes.tableOf(
            Schema.builder().int64("id").string("account").int64("amount").build());
    private static final Changes CHANGES = Changes.of(CHANGE).orElseThrow();

    /** Holds rows by their first field or, with no key, as a multiset. */
    private static final class Mirror implements Sink {
        final List<List<Object>> rows = new ArrayList<>();
        private final boolean isKeyed;

        Mirror(boolean isKeyed) {
            this.isKeyed = isKeyed;
        }

        @Override
        public List<String> key(Schema schema) {
            return isKeyed ? List.of(schema.fields().get(0).name()) : List.of();
        }

        @Override
        public void accept(Row row) {
            List<Object> values = new ArrayList<>(row.toMap().values());
            Object kind = values.remove(values.size() - 1);
            if (kind.equals("update")) {
                assertThat(rows.removeIf(old -> Objects.equals(old.get(0), values.get(0))))
                        .isTrue();
            }
            if (kind.equals("delete")) {
                assertThat(rows.remove(values)).isTrue();
            } else {
                rows.add(values);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM t",
                "SELECT id, amount * 2 AS twice FROM t WHERE amount > 30",
                "SELECT account, count(*), sum(amount), min(amount), max(amount), count(DISTINCT amount) FROM t GROUP BY account",
                "SELECT account, sum(amount) AS total FROM t WHERE amount < 80 GROUP BY account HAVING sum(amount) > 100",
                "SELECT DISTINCT account FROM t WHERE amount > 70",
                "SELECT n, count(*) FROM (SELECT account, count(*) AS n FROM t GROUP BY account) GROUP BY n",
                "SELECT id, amount FROM t WHERE amount < 20 UNION ALL SELECT id + 100, amount FROM t WHERE amount > 10",
                "SELECT 1 AS one, count(*), sum(amount) FROM t"
            })
    void aSinkWithAKeyHoldsTheAnswer(String sql) throws SQLException {
        compare(sql, true);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM t",
                "SELECT id, account FROM t WHERE amount > 30",
                "SELECT DISTINCT account FROM t WHERE amount > 70",
                "SELECT account, sum(amount) AS total FROM t GROUP BY account HAVING sum(amount) > 100",
                "SELECT id, amount FROM t WHERE amount < 20 UNION ALL SELECT id, amount FROM t WHERE amount > 10"
            })
    void aSinkWithNoKeyIsToldEachChangeOfTheAnswer(String sql) throws SQLException {
        compare(sql, false);
    }

    @Test
    void aPlainJoinTestsEachCurrentRowAndRefusesTwoMatches() {
        Schema probe = Schema.builder().string("account").build();
        List<Object> found = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("joined");
        Query.parse("SELECT t.id FROM p LEFT JOIN t ON p.account = t.account AND t.amount > 10")
                .addTo(pipeline, Inputs.none().stream("p", probe).table("t", CHANGE))
                .to(row -> found.add(row.toMap().get("id")));
        Job job = pipeline.start(JobOptions.inline());
        Publisher table = job.publisher("t");
        Publisher probes = job.publisher("p");
        Runnable lookUp = () -> {
            probes.row().set(probe.stringField("account"), "a");
            probes.publish();
        };

        upsert(table, 1, "a", 20L);
        upsert(table, 2, "a", 5L);
        lookUp.run();
        upsert(table, 1, "b", 20L);
        lookUp.run();
        upsert(table, 1, "a", 20L);
        upsert(table, 2, "a", 30L);

        assertThatThrownBy(() -> {
                    try (job) {
                        lookUp.run();
                    }
                })
                .hasMessageContaining("has 2 rows");
        assertThat(found).containsExactly(1L, null);
    }

    private static void compare(String sql, boolean isKeyed) throws SQLException {
        Mirror mirror = new Mirror(isKeyed);
        Pipeline pipeline = Pipeline.named("changes");
        Query.parse(sql).partitions(3).addTo(pipeline, CHANGE).to(mirror);
        SplittableRandom random = new SplittableRandom(sql.hashCode());
        Map<Integer, String> table = new HashMap<>();
        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher publisher = job.publisher("t");
            for (int i = 0; i < 1500; i++) {
                int id = random.nextInt(40);
                if (random.nextInt(3) == 0) {
                    CHANGES.delete(publisher.row(), Integer.toString(id));
                    publisher.publish();
                    table.remove(id);
                } else {
                    String account = "a" + random.nextInt(9);
                    Long amount = random.nextInt(10) == 0 ? null : Long.valueOf(random.nextInt(100));
                    upsert(publisher, id, account, amount);
                    table.put(id, "(" + id + ", '" + account + "', " + amount + ")");
                }
            }
        }
        try (SideBySide duck = new SideBySide()) {
            duck.execute("CREATE TABLE t (id BIGINT, account VARCHAR, amount BIGINT)");
            duck.execute("INSERT INTO t VALUES " + String.join(", ", table.values()));
            assertThat(mirror.rows.stream().map(String::valueOf))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(
                            duck.duckDb(sql).stream().map(String::valueOf).toList());
        }
    }

    private static void upsert(Publisher publisher, int id, String account, Long amount) {
        RowWriter row = publisher
                .row()
                .set(CHANGE.longField("id"), id)
                .set(CHANGE.stringField("account"), account)
                .setValue(CHANGE.field("amount"), amount);
        CHANGES.update(row, Integer.toString(id));
        publisher.publish();
    }
}
