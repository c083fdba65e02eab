package io.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import io.millrace.row.Schema;
import io.millrace.testservers.Broker;
import io.millrace.testservers.Servers;
import io.millrace.testservers.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedBroker.class)
class MessageTimesTest {
    private static final Schema SCHEMA = Schema.builder().timestamp("at").build();
    private static final long DAY_MS = 86_400_000;
    private static final Map<String, String> FOR_A_WEEK = Map.of("retention.ms", String.valueOf(7 * DAY_MS));

    /** Stands for a timestamp of the time of writing. */
    private static final long WRITTEN = -1;

    @TempDir
    Path folder;

    private final long startMs = System.currentTimeMillis();
    private Topics topics;
    private String topic;
    private KafkaOutput output;

    @BeforeEach
    void nameTopic(Broker broker, Topics itsTopics, TestInfo test) {
        topics = itsTopics;
        topic = test.getTestMethod().orElseThrow().getName();
        output = KafkaOutput.of(broker.address(), topic);
    }

    @Test
    void aMessageHasItsRowsTimeUnlessTheTopicWouldDropOrRefuseItForThat() throws Exception {
        topics.create(topic, 1, FOR_A_WEEK);
        try (Warnings warnings = new Warnings()) {
            write(
                    output,
                    JobOptions.staged(),
                    -1,
                    startMs - 365 * DAY_MS,
                    startMs - 6 * DAY_MS,
                    startMs - 3 * DAY_MS,
                    startMs + 600_000,
                    startMs + DAY_MS);

            assertThat(timestamps())
                    .containsExactly(WRITTEN, WRITTEN, WRITTEN, startMs - 3 * DAY_MS, startMs + 600_000, WRITTEN);
            assertThat(warnings.all.stream().filter(warning -> warning.contains("time of writing")))
                    .satisfiesExactly(
                            first -> assertThat(first).contains("is before 1970"),
                            second -> assertThat(second).contains("raise the topic's retention.ms from 604800000"),
                            third -> assertThat(third).contains("message.timestamp.after.max.ms from 3600000"));
        }
    }

    @Test
    void aTopicThatIsOnlyCompactedKeepsAnyAgeThatItTakes() throws Exception {
        topics.create(
                topic,
                1,
                Map.of(
                        "retention.ms",
                        "1000",
                        "cleanup.policy",
                        "compact",
                        "message.timestamp.before.max.ms",
                        String.valueOf(1000 * DAY_MS)));

        write(output.key("at"), JobOptions.inline(), 0, startMs - 365 * DAY_MS);

        assertThat(timestamps()).containsExactly(WRITTEN, startMs - 365 * DAY_MS);
    }

    @Test
    void aWindowsResultHasItsLastMillisecondAndARowWithNoTimeThatOfWriting() throws Exception {
        topics.create(topic, 1);
        Pipeline timed = Pipeline.named("timed");
        timed.input("in", SCHEMA, EventTime.of("at"))
                .window(Windows.tumbling(Duration.ofMinutes(1)))
                .aggregate(Aggregates.count())
                .to(output.sink());
        publish(timed, JobOptions.staged(), 61_000);
        Pipeline untimed = Pipeline.named("untimed");
        untimed.input("in", SCHEMA).to(output.sink());
        publish(untimed, JobOptions.staged(), 61_000);
        write(output.timestamp(KafkaTimestamp.NOW), JobOptions.staged(), 61_000);

        assertThat(timestamps()).containsExactly(119_999L, WRITTEN, WRITTEN);
    }

    @Test
    void aTimeThatMustBeKeptAndIsRefusedIsItsRowsError() throws Exception {
        topics.create(topic, 1, Map.of("retention.ms", "-1"));
        KafkaOutput strict = output.timestamp(KafkaTimestamp.EVENT);
        JournalOptions journal = JournalOptions.in(folder.resolve("journal"));
        long[] timesMs = {5, -1, 6, startMs + DAY_MS, 7};

        assertThatThrownBy(() -> write(strict, JobOptions.staged().journal(journal), timesMs))
                .hasMessageContaining("failed at sequence 2")
                .hasMessageContaining("is before 1970");
        assertThatThrownBy(() -> write(strict, JobOptions.staged().journal(journal.skipOutput("out", 2)), timesMs))
                .hasMessageContaining("failed at sequence 4")
                .hasMessageContaining("is out of range")
                .hasMessageContaining("Without timestamp=event");
        write(output, JobOptions.staged().journal(journal), timesMs);

        Servers.await("the commit shows", () -> timestamps().size() > 3);
        assertThat(timestamps()).containsExactly(5L, 6L, WRITTEN, 7L);
    }

    private List<Long> timestamps() {
        List<Long> all = new ArrayList<>();
        long nowMs = System.currentTimeMillis();
        topics.read(
                topic,
                message -> all.add(
                        message.timestamp() >= startMs && message.timestamp() <= nowMs
                                ? WRITTEN
                                : message.timestamp()));
        return all;
    }

    private static void write(KafkaOutput target, JobOptions options, long... timesMs) {
        Pipeline pipeline = Pipeline.named("writer");
        pipeline.input("in", SCHEMA, EventTime.of("at")).to("out", target.sink());
        publish(pipeline, options, timesMs);
    }

    private static void publish(Pipeline pipeline, JobOptions options, long... timesMs) {
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("in");
            for (int n = (int) publisher.lastPosition().orElse(0) + 1; n <= timesMs.length; n++) {
                publisher
                        .row()
                        .set(
                                SCHEMA.timestampField("at"),
                                Instant.ofEpochMilli(timesMs[n - 1]).plusNanos(999_999));
                publisher.publish(n);
            }
        }
    }
}
