package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregates;
import io.millrace.operators.Windows;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A replay compares a DOUBLE's bits with those that an earlier release gave, so the order of adding up panes can never change. */
class SlidingSumOrderTest {
    private static final Schema ROWS =
            Schema.builder().timestamp("ts").float64("x").build();

    @Test
    void panesAreAddedUpAroundTheMiddleOfAWindow() {
        double a = 1e16;
        double b = 1;
        double c = 1;
        double d = 1;
        double e = 1e16;

        assertThat(sums(a, b, c, d, e))
                .containsExactly(a, a + b, a + (c + b), a + (c + b + d), (b + c) + (e + d), c + (e + d), d + e, e);
    }

    /** The sums of windows of four seconds, over a row in each second. */
    private static List<Double> sums(double... values) {
        List<Double> sums = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("sums");
        pipeline.input("in", ROWS, EventTime.of("ts"))
                .window(Windows.sliding(Duration.ofSeconds(4), Duration.ofSeconds(1)))
                .aggregate(Aggregates.sum("x").as("sum"))
                .to(row -> sums.add(row.get(row.schema().doubleField("sum"))));
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher in = job.publisher("in");
            for (int second = 0; second < values.length; second++) {
                in.row()
                        .set(
                                ROWS.timestampField("ts"),
                                Duration.ofSeconds(second).toNanos())
                        .set(ROWS.doubleField("x"), values[second]);
                in.publish();
            }
        }
        return sums;
    }
}
