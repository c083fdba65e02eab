package io.millrace.engine;

import static io.millrace.operators.Aggregates.avgDistinct;
import static io.millrace.operators.Aggregates.covarSamp;
import static io.millrace.operators.Aggregates.minText;
import static io.millrace.operators.Aggregates.regrIntercept;
import static io.millrace.operators.Aggregates.regrSlope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.operators.Aggregate;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Running aggregates of four rows, worked out by hand. The third has no x. */
class AggregatesTest {
    private static final Schema POINTS =
            Schema.builder().string("name").int64("x").float64("y").build();

    @Test
    void avgDistinctCountsEachValueOnce() {
        assertThat(running(avgDistinct("y"))).containsExactly(3.0, 4.0, 4.0, 7.0);
    }

    @Test
    void minTextGoesByCodePoints() {
        assertThat(running(minText("name"))).containsExactly("b", "B", "9", "10");
    }

    /** The pairs have the means 3 and 7, so their products add up to 8 + 2 + 18, and the squares of x to 4 + 1 + 9. */
    @Test
    void statisticsOfPairsNeedTwoAndSkipNulls() {
        assertRunsThrough(covarSamp("y", "x"), 1, 14);
        assertRunsThrough(regrSlope("y", "x"), 2, 2);
        assertRunsThrough(regrIntercept("y", "x"), 1, 1);
    }

    private static void assertRunsThrough(Aggregate aggregate, double ofTwo, double ofAll) {
        List<@Nullable Object> results = running(aggregate);
        assertThat(results.get(0)).isNull();
        assertThat((Double) results.get(1)).isCloseTo(ofTwo, within(1e-12));
        assertThat(results.get(2)).isEqualTo(results.get(1));
        assertThat((Double) results.get(3)).isCloseTo(ofAll, within(1e-12));
    }

    private static List<@Nullable Object> running(Aggregate aggregate) {
        List<@Nullable Object> results = new ArrayList<>();
        Pipeline pipeline = Pipeline.named("points");
        pipeline.input("in", POINTS)
                .keyBy()
                .aggregate(aggregate.as("result"))
                .to("out", row -> results.add(row.value(row.schema().field("result"))));
        Object[][] rows = {{"b", 1L, 3.0}, {"B", 2L, 5.0}, {"9", null, 5.0}, {"10", 6L, 13.0}};
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            for (Object[] values : rows) {
                RowWriter row = publisher.row();
                POINTS.fields().forEach(field -> row.setValue(field, values[field.index()]));
                publisher.publish();
            }
            job.finish();
        }
        return results;
    }
}
