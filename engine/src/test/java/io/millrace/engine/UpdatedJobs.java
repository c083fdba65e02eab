package io.millrace.engine;

import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;

/** The pipelines and checks that the tests of updates share. */
abstract class UpdatedJobs {
    @TempDir
    Path root;

    final Ledger ledger = new Ledger();

    Path journal() {
        return root.resolve("journal");
    }

    Job start(Pipeline pipeline, Mode mode) {
        return pipeline.start(mode.options().journal(journal()));
    }

    static Pipeline windows(long threshold, Aggregate aggregate, int partitions, Sink sink) {
        Pipeline pipeline = Pipeline.named("update").version(threshold + " " + aggregate);
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .filter(row -> row.get(Events.VALUE) > threshold)
                .keyBy("key")
                .partitions(partitions)
                .window(tumbling(ofSeconds(10)))
                .aggregate(aggregate.as("x"))
                .to("out", sink);
        return pipeline;
    }

    Pipeline sums(long threshold) {
        return windows(threshold, Aggregates.sum("value"), 2, ledger);
    }

    static Pipeline copying(String label, Consumer<RowStream> end) {
        Pipeline pipeline = Pipeline.named("update").version(label);
        end.accept(pipeline.input("in", Events.SCHEMA, Events.TIME));
        return pipeline;
    }

    List<String> results() {
        return ledger.lines().stream()
                .map(line -> line.replaceAll("(\\d+)\\..*key=(\\w+).*x=(\\d+).*", "$1:$2$3"))
                .toList();
    }

    void assertVerifies(long rows, Pipeline... versions) {
        ReplayResult result = Replay.of(journal()).verify(versions);
        assertThat(result.difference()).isEmpty();
        assertThat(result.rows() - result.uncheckedRows()).isEqualTo(rows);
    }

    List<String> versionFiles() throws IOException {
        return Disks.list(journal().resolve("versions")).stream()
                .map(file -> file.getFileName().toString())
                .toList();
    }

    /** Publishes while the update is between its checkpoint and its switch. */
    static Sink whenOpened(Runnable action) {
        return new Sink() {
            @Override
            public void accept(Row row) {}

            @Override
            public void open(Schema schema) {
                action.run();
            }
        };
    }

    static Sink publishing(Publisher in, String events) {
        return whenOpened(() -> Events.inThread(() -> {
                    Events.publish(in, events);
                    return true;
                })
                .join());
    }
}
