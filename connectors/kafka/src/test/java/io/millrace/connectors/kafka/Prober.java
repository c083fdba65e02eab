package io.millrace.connectors.kafka;

import io.millrace.engine.Job;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.row.Schema;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Looks values up in a table, as a payment's card would be. The test's thread owns it. */
final class Prober {
    private final Schema probe;
    private final List<String> found = new CopyOnWriteArrayList<>();
    private final String name;
    private Publisher publisher;

    /** Adds an input of probes, whose text is looked up in that field of the table. */
    Prober(Pipeline pipeline, String name, RowStream table, String field) {
        this.name = name;
        this.probe = Schema.builder().string(field).build();
        pipeline.input(name, probe)
                .keyBy(field)
                .lookupJoin(table.keyBy(field))
                .combine(
                        table.schema(),
                        (left, right, out) -> table.schema()
                                .fields()
                                .forEach(
                                        each -> out.setValue(each, right.toMap().get(each.name()))))
                .to(name + "-found", row -> found.add(Reader.line(row)));
    }

    /** The rows that an inline job finds for these values, in order of their text. */
    List<String> find(Job job, Collection<String> values) {
        publisher = publisher == null ? job.publisher(name) : publisher;
        found.clear();
        for (String value : values) {
            publisher.row().setValue(probe.fields().get(0), value);
            publisher.publish();
        }
        return found.stream().sorted().toList();
    }
}
