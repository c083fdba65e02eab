package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Window;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class EventTimeTest {
    @Test
    void readsEveryTypeThatCanHoldATime() {
        Instant time = Instant.parse("2023-09-05T16:00:01.281719Z");
        assertThat(timeOf(FieldType.BIGINT, TimeUnit.MICROSECONDS, 1693929601281719L))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.DOUBLE, TimeUnit.MICROSECONDS, 1693929601281719.0))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.DOUBLE, TimeUnit.SECONDS, 1693929601.281719))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.decimal(18, 6), TimeUnit.SECONDS, new BigDecimal("1693929601.281719")))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.decimal(38, 20), TimeUnit.SECONDS, new BigDecimal("1693929601.2817190009")))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.STRING, TimeUnit.MILLISECONDS, "1.693929601281719e12"))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.STRING, null, "2023-09-05 18:00:01.281719+02:00"))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.JSON, null, "\"2023-09-05T16:00:01.281719Z\""))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.JSON, TimeUnit.NANOSECONDS, "1693929601281719000"))
                .isEqualTo(time);
        assertThat(timeOf(FieldType.STRING, TimeUnit.HOURS, "-1.5")).isEqualTo("1969-12-31T22:30:00Z");
    }

    @Test
    void saysWhyARowHasNoTime() {
        assertThatThrownBy(() -> timeOf(FieldType.TIMESTAMP, null, null)).hasMessageContaining("'ts' is NULL");
        assertThatThrownBy(() -> timeOf(FieldType.STRING, null, "noon"))
                .hasMessageContaining("holds \"noon\", which is not a time");
        assertThatThrownBy(() -> timeOf(FieldType.JSON, null, "17"))
                .hasMessageContaining("holds 17, a number with no unit");
        assertThatThrownBy(() -> timeOf(FieldType.BIGINT, TimeUnit.SECONDS, 1693929601281L))
                .hasMessageContaining("check its unit");
        assertThatThrownBy(() -> timeOf(FieldType.DOUBLE, TimeUnit.SECONDS, Double.NaN))
                .hasMessageContaining("NaN");
        assertThatThrownBy(() -> timeOf(FieldType.STRING, TimeUnit.SECONDS, "1e999999999"))
                .hasMessageContaining("check its unit");
    }

    /** A window of one nanosecond starts at its row's time. */
    private static Instant timeOf(FieldType type, TimeUnit unit, Object value) {
        Pipeline pipeline = Pipeline.named("time");
        Collected out = new Collected();
        pipeline.input(
                        "in",
                        Schema.builder().field("ts", type).build(),
                        unit == null ? Events.TIME : Events.TIME.in(unit))
                .window(tumbling(ofNanos(1)))
                .aggregate()
                .to(out);
        try (Job job = pipeline.start(JobOptions.inline())) {
            Events.publishValues(job.publisher("in"), new Object[] {value});
        }
        return (Instant) out.column(Window.START).get(0);
    }
}
