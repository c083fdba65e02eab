package io.millrace.engine.internal.graph;

import io.millrace.engine.Sink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;

/** Marks a sink that is not to get possible repeats. A {@link SinkNode} takes the mark off. */
public record NoRepeatsSink(Sink sink) implements Sink {
    @Override
    public void accept(Row row) throws Exception {
        sink.accept(row);
    }

    @Override
    public List<String> key(Schema schema) {
        return sink.key(schema);
    }
}
