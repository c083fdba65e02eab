package io.millrace.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.time.JobClock;
import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A timer that is held back costs no ticks, and still fires when it does in a job with no journal, which takes every tick. */
class HeldTimerTicksTest {
    private static final long TENTH_NS = 100_000_000L;
    private static final EventTime IDLING = Events.TIME.idleAfter(ofSeconds(2));

    @TempDir
    Path folder;

    private final AtomicLong nowNs = new AtomicLong();

    enum Shape {
        LATE_SESSION,
        WINDOW_AFTER_SESSION,
        INTERVAL_JOIN,
        AS_OF_JOIN,
        WINDOW_AFTER_JOIN,
        UNION_OF_WINDOWS,
        UNION_WITH_AN_ACTIVE_INPUT,
        UNION_WITH_AN_ENDED_INPUT,
        UNRELATED_INPUTS
    }

    @ParameterizedTest
    @EnumSource
    void resultsComeAtTheSameMomentForFewTicks(Shape shape) {
        Random random = new Random(shape.ordinal());
        List<String> expected = new ArrayList<>();
        List<String> actual = new ArrayList<>();

        JournalOptions journal = JournalOptions.in(folder).checkpointEvery(Duration.ofDays(1));
        try (Job reference = start(shape, expected, JobOptions.inline());
                Job journaled = start(shape, actual, JobOptions.inline().journal(journal))) {
            for (int burst = 0; burst < 3; burst++) {
                for (int row = 0; row < 4; row++) {
                    boolean isOther = row % 2 == 1;
                    long second = 100L * burst + (isOther ? 0 : 20) + random.nextInt(5);
                    String event = "k" + random.nextInt(2) + "@" + second;
                    if (!isOther || burst == 0 || shape != Shape.UNION_WITH_AN_ENDED_INPUT) {
                        Events.publish(reference.publisher(isOther ? "other" : "in"), event);
                        Events.publish(journaled.publisher(isOther ? "other" : "in"), event);
                    }
                }
                if (burst == 0 && shape == Shape.UNION_WITH_AN_ENDED_INPUT) {
                    reference.publisher("other").advanceWatermark(Long.MAX_VALUE);
                    journaled.publisher("other").advanceWatermark(Long.MAX_VALUE);
                }
                long before = journaled.acceptedSequence();
                for (int tenth = 0; tenth < 900; tenth++) {
                    nowNs.addAndGet(TENTH_NS);
                    reference.poll();
                    journaled.poll();
                    assertThat(actual.size()).as("at %d", nowNs.get()).isEqualTo(expected.size());
                }
                assertThat(journaled.acceptedSequence() - before)
                        .as("ticks of 900")
                        .isLessThan(15);
            }
            assertThat(actual).isNotEmpty().isEqualTo(expected);
        }
    }

    private Job start(Shape shape, List<String> results, JobOptions options) {
        Pipeline pipeline = Pipeline.named("ticks");
        RowStream in = pipeline.input("in", Events.SCHEMA, IDLING);
        boolean staysActive = shape == Shape.UNION_WITH_AN_ACTIVE_INPUT || shape == Shape.UNRELATED_INPUTS;
        RowStream other = pipeline.input("other", Events.SCHEMA, staysActive ? Events.TIME : IDLING);
        RowStream out = switch (shape) {
            case LATE_SESSION -> sessions(in.union(other));
            case WINDOW_AFTER_SESSION -> counts(sessions(in.union(other)));
            case INTERVAL_JOIN -> joined(in, other);
            case AS_OF_JOIN ->
                in.keyBy("key")
                        .asOfJoin(other.keyBy("key"))
                        .allowedLateness(ofSeconds(20))
                        .stateTtl(ofSeconds(9))
                        .keepUnmatched()
                        .combine();
            case WINDOW_AFTER_JOIN -> counts(joined(in, other));
            case UNION_OF_WINDOWS -> counts(counts(in).union(counts(other)));
            case UNION_WITH_AN_ACTIVE_INPUT, UNION_WITH_AN_ENDED_INPUT -> counts(in.union(other));
            case UNRELATED_INPUTS -> {
                in.to("unused", row -> {});
                yield counts(other);
            }
        };
        out.to("out", row -> results.add(row.toString()));
        return RunningJob.start(pipeline.plan(options), new JobClock(nowNs::get));
    }

    private static RowStream sessions(RowStream rows) {
        return rows.keyBy("key")
                .window(Windows.session(ofSeconds(8)))
                .allowedLateness(ofSeconds(20))
                .aggregate(Aggregates.count());
    }

    private static RowStream joined(RowStream left, RowStream right) {
        return left.keyBy("key")
                .intervalJoin(right.keyBy("key"), ofSeconds(-3), ofSeconds(14))
                .allowedLateness(ofSeconds(20))
                .keepUnmatched()
                .combine();
    }

    private static RowStream counts(RowStream rows) {
        return rows.keyBy("key").window(Windows.tumbling(ofSeconds(10))).aggregate(Aggregates.count());
    }
}
