package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.DecimalField;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.TimestampField;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class QueryAllocationTest {
    private static final int ROWS = 50_000;
    private static final Schema SCHEMA = Schema.builder()
            .timestamp("ts")
            .string("symbol")
            .string("text")
            .string("day")
            .json("j")
            .decimal("w", 38, 18)
            .int64("n")
            .build();
    private static final TimestampField TS = SCHEMA.timestampField("ts");
    private static final StringField SYMBOL = SCHEMA.stringField("symbol");
    private static final StringField TEXT = SCHEMA.stringField("text");
    private static final StringField DAY = SCHEMA.stringField("day");
    private static final JsonField J = SCHEMA.jsonField("j");
    private static final DecimalField W = SCHEMA.decimalField("w");
    private static final LongField N = SCHEMA.longField("n");

    private long results;

    @Test
    void allocatesNothingForARow() {
        Pipeline pipeline = Pipeline.named("quiet");
        Query.parse("""
                        SELECT symbol, 'x' AS tag, sum(w * n) / sum(n) AS a, max(w * n % 7.5) AS b, avg(text * 2) AS c, j
                        FROM t
                        WHERE symbol != 'IBM' AND j = 'é' AND text > 0.25 AND ts < day AND w > 1e-3 AND -w < n / 3
                        GROUP BY symbol, n % 2, TumblingWindow('1s') HAVING c > 0 WITH (TIMESTAMP='ts')
                        """).addTo(pipeline, SCHEMA).to(row -> results++);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("t");
            publish(publisher, 0);
            long before = threads.getCurrentThreadAllocatedBytes();
            publish(publisher, ROWS);
            // One object for each row would be 16 times this. The JIT compiler may cause a few of its own.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(ROWS);
        }
        assertThat(results).isEqualTo(2 * 2 * ROWS / 100);
    }

    private static void publish(Publisher publisher, long first) {
        for (long i = first; i < first + ROWS; i++) {
            publisher
                    .row()
                    .set(TS, i * 10_000_000)
                    .set(SYMBOL, "BTC-€")
                    .set(TEXT, "0.30000000000000004")
                    .set(DAY, "2024-03-10")
                    .set(J, "\"\\u00e9\"")
                    .setUnscaled(W, 1_234_567_890_123_456_789L + i)
                    .set(N, i);
            publisher.publish();
        }
    }
}
