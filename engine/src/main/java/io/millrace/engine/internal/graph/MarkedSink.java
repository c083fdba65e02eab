package io.millrace.engine.internal.graph;

import io.millrace.engine.Sink;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Objects;

/** A sink with what its user has said of it. A {@link SinkNode} takes the marks off. */
public record MarkedSink(Sink sink, boolean takesRepeats, boolean blocks) implements Sink {
    /** The marks that a sink has so far, around the sink itself. */
    public static MarkedSink of(Sink sink) {
        return Objects.requireNonNull(sink, "sink") instanceof MarkedSink marked
                ? marked
                : new MarkedSink(sink, true, false);
    }

    public MarkedSink sparedRepeats() {
        return new MarkedSink(sink, false, blocks);
    }

    public MarkedSink blocking() {
        return new MarkedSink(sink, takesRepeats, true);
    }

    @Override
    public void accept(Row row) throws Exception {
        sink.accept(row);
    }

    @Override
    public List<String> key(Schema schema) {
        return sink.key(schema);
    }

    @Override
    public boolean mayBlock() {
        return blocks || sink.mayBlock();
    }
}
