package io.millrace.query;

import static io.millrace.query.Queries.fill;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row that fits the limit, but not with the results that a step adds to it, is bad and leaves no trace in its key. */
class WidenedRowTest {
    private static final int MAX_ROW_BYTES = 1024;
    private static final Schema SCHEMA = Schema.builder()
            .string("k")
            .int64("n")
            .string("note")
            .string("filler")
            .build();

    /** A word of presence bits and four slots, and then a byte of key and ten of note. */
    private static final int USED_BYTES = 5 * Long.BYTES + 11;

    /** With 0 bytes to spare a result's slot doesn't fit. With 12 it does, but its text doesn't. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sum(n)            |  0 | 1 5 16",
                "median(n)         |  0 | 1.0 2.5 16.0",
                "count(DISTINCT n) |  0 | 1 2 1",
                "last_value(note)  |  0 | 0000000001 0000000004 0000000016",
                "first_value(note) | 12 | 0000000001 0000000001 0000000016",
                "lag(n)            |  0 | null 1 null",
                "acc_count(n)      |  0 | 1 2 1",
                "latest(note)      | 12 | 0000000001 0000000004 0000000016"
            })
    void leavesAnOldKeyAndANewOneAsTheyWere(String call, int spareBytes, String expected) {
        Pipeline pipeline = Pipeline.named("test").onBadRow(FailurePolicy.drop());
        List<String> results = new ArrayList<>();
        Query.parse("SELECT " + call + " OVER (PARTITION BY k) AS v FROM t")
                .addTo(pipeline, SCHEMA)
                .to(row -> results.add(String.valueOf(row.toMap().get("v"))));
        String filler = "x".repeat(MAX_ROW_BYTES - USED_BYTES - spareBytes);

        try (Job job = pipeline.start(JobOptions.inline().maxRowBytes(MAX_ROW_BYTES))) {
            Publisher rows = job.publisher("t");
            publish(rows, "a", 1, "");
            publish(rows, "a", 2, filler);
            publish(rows, "a", 4, "");
            publish(rows, "b", 8, filler);
            publish(rows, "b", 16, "");
            assertThat(job.metrics().input("t").bad()).isEqualTo(2);
        }

        assertThat(String.join(" ", results)).isEqualTo(expected);
    }

    private static void publish(Publisher rows, String key, long n, String filler) {
        fill(rows.row(), key, n, Long.toString(10_000_000_000L + n).substring(1), filler);
        rows.publish();
    }
}
