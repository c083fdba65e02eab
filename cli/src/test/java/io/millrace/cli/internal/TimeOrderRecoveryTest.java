package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that wait for the watermark outlive restarts, on any number of threads. */
class TimeOrderRecoveryTest {
    private static final int PARTS = 4;
    private static final int PART_ROWS = 250;
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").string("k").int64("v").build();
    private static final String SQL =
            "SELECT v, lag(v) OVER (PARTITION BY k ORDER BY ts) AS f FROM t WITH (TIMESTAMP='ts', MAXOUTOFORDERNESS='10s')";

    @TempDir
    Path journal;

    private final List<String> results = new ArrayList<>();

    private record Event(long second, String key, long value) {}

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aLagEqualsThatOfTheSortedRows(int seed) {
        Random random = new Random(seed);
        List<Event> events = IntStream.range(0, PARTS * PART_ROWS)
                .mapToObj(i -> new Event(100 + i / 2 - random.nextInt(10), "k" + random.nextInt(3), i))
                .toList();
        for (int part = 0; part < PARTS; part++) {
            Job job = start(1 + (part + seed) % 3, part % 2 == 0 ? JobOptions.staged() : JobOptions.inline());
            Publisher publisher = job.publisher("t");
            events.subList(part * PART_ROWS, (part + 1) * PART_ROWS).forEach(event -> publish(publisher, event));
            if (part < PARTS - 1) {
                job.close();
            } else {
                job.finish();
            }
        }

        Map<String, Long> last = new HashMap<>();
        List<String> expected = new ArrayList<>();
        for (Event event :
                events.stream().sorted(Comparator.comparingLong(Event::second)).toList()) {
            expected.add("[" + event.value + ", " + last.put(event.key, event.value) + "]");
        }
        assertThat(results).isEqualTo(expected);
        assertThat(Ran.command("replay", journal, "--verify").err()).endsWith("1000 rows match the live run\n");
    }

    private Job start(int partitions, JobOptions options) {
        Pipeline pipeline = Pipeline.named("lags");
        Query.parse(SQL)
                .partitions(partitions)
                .addTo(pipeline, Inputs.none().stream("t", EVENT))
                .to("out", row -> results.add(row.toMap().values().toString()));
        return pipeline.start(options.journal(JournalOptions.in(journal)));
    }

    private static void publish(Publisher publisher, Event event) {
        publisher
                .row()
                .setValue(EVENT.field("ts"), Instant.ofEpochSecond(event.second))
                .setValue(EVENT.field("k"), event.key)
                .setValue(EVENT.field("v"), event.value);
        publisher.publish();
    }
}
