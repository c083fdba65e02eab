package io.millrace.bench.kafka;

import io.millrace.connectors.kafka.KafkaInput;
import io.millrace.connectors.kafka.KafkaOutput;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;

/** Millrace's side. Its arguments are those of {@link KafkaContender#command}. */
public final class MillraceW1 {
    private static final Schema EVENT =
            Schema.builder().int64("ts").int64("key").int64("amount").build();
    private static final String SQL =
            "SELECT key, count(*) AS n, sum(amount) AS total FROM events WHERE amount > 10 GROUP BY key, TumblingWindow('1s') WITH (TIMESTAMP='ts', TIMEUNIT='ms')";

    private MillraceW1() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Pipeline pipeline = Pipeline.named("w1");
        Query.parse(SQL)
                .addTo(
                        pipeline,
                        Inputs.none().stream(
                                "events",
                                KafkaInput.of(args[0], KafkaBenchmark.INPUT)
                                        .schema(EVENT)
                                        .open()))
                .to(KafkaOutput.of(args[0], args[1]).key("key").sink());
        JobOptions options = JobOptions.staged();
        pipeline.start(Boolean.parseBoolean(args[3]) ? options.journal(Path.of(args[2], "journal")) : options)
                .awaitEnd();
    }
}
