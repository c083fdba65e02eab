package io.millrace.cli.internal;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.query.Query;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Goes on, in Java, with the query of a journal whose input {@code f} has the fields ts, k, p and d. */
final class ContinuedQuery {
    private ContinuedQuery() {}

    /** Publishes a row of the key "a" at 14 s for each quantity, which is its {@code d.q}, and gives the results as JSON. */
    static List<String> goOn(Path journal, String price, String... quantities) {
        PipelineDescription recorded = JournalReader.of(journal).lastPipeline().orElseThrow();
        Schema schema = recorded.inputs().get(0).schema();
        List<String> results = new ArrayList<>();
        Pipeline pipeline = Pipeline.named(recorded.name());
        Query.parse(recorded.queries().get(0)).addTo(pipeline, schema).to("output", row -> results.add(row.toString()));
        try (Job job = pipeline.start(JobOptions.inline().journal(journal))) {
            Publisher publisher = job.publisher("f");
            for (String quantity : quantities) {
                publisher
                        .row()
                        .set(schema.longField("ts"), 14_000)
                        .set(schema.stringField("k"), "a")
                        .set(schema.stringField("p"), price)
                        .set(schema.jsonField("d"), "{\"q\":" + quantity + "}");
                publisher.publish();
            }
            job.finish();
        }
        return results;
    }
}
