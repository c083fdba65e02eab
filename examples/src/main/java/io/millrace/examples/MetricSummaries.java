package io.millrace.examples;

import static io.millrace.operators.Aggregates.avg;
import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.max;
import static io.millrace.operators.Aggregates.nearestRank;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofMinutes;

import io.millrace.engine.Adapter;
import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import java.time.Instant;

/** Summarises each metric by the minute, from Java records to Java records, on two partitions. */
public final class MetricSummaries {
    private record Sample(Instant ts, String metric, double value) {}

    private record Summary(String metric, Instant windowStart, long samples, double mean, double p95, double worst) {}

    private MetricSummaries() {}

    public static void main(String[] args) {
        Adapter<Sample> samples = Adapter.ofRecord(Sample.class);
        Pipeline pipeline = Pipeline.named("metric-summaries");
        pipeline.input("samples", samples.schema(), EventTime.of("ts"))
                .keyBy("metric")
                .partitions(2)
                .window(tumbling(ofMinutes(1)))
                .aggregate(
                        count().as("samples"),
                        avg("value").as("mean"),
                        nearestRank("value", 0.95).as("p95"),
                        max("value").as("worst"))
                .to(Adapter.ofRecord(Summary.class).sink(System.out::println));

        try (Job job = pipeline.start(JobOptions.staged())) {
            Publisher publisher = job.publisher("samples");
            for (int second = 0; second < 80; second++) {
                Instant now = Instant.ofEpochSecond(second);
                samples.publish(publisher, new Sample(now, "order-ms", second + 1));
                samples.publish(publisher, new Sample(now, "quote-ms", second == 30 ? 62 : 2));
            }
        }
    }
}
