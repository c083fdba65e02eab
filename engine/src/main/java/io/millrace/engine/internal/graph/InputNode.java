package io.millrace.engine.internal.graph;

import io.millrace.engine.Source;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.row.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where rows enter, from publishers or from a source. */
public final class InputNode extends Node {
    private final @Nullable TimeSpec time;
    private final @Nullable Source source;

    InputNode(String name, Schema schema, @Nullable TimeSpec time, @Nullable Source source) {
        super(name, List.of(), schema);
        this.time = time;
        this.source = source;
    }

    public @Nullable TimeSpec time() {
        return time;
    }

    public @Nullable Source source() {
        return source;
    }

    @Override
    public String detail() {
        return (source == null ? "input from publishers" : "input from a source") + (time == null ? "" : ", " + time);
    }

    @Override
    public boolean isTimed() {
        return time != null;
    }
}
