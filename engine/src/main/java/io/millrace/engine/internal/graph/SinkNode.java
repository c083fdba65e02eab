package io.millrace.engine.internal.graph;

import io.millrace.engine.Sink;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where rows leave: to a sink, or as the answer to a check. */
public final class SinkNode extends Node {
    private final @Nullable Sink sink;

    SinkNode(String name, Node upstream, @Nullable Sink sink) {
        super(name, List.of(upstream), upstream.schema(), Set.of());
        this.sink = sink;
    }

    /** The sink; null for a reply. */
    public @Nullable Sink sink() {
        return sink;
    }

    public boolean mayBlock() {
        return sink != null && sink.mayBlock();
    }

    /** Whether it takes results, and not late rows or dead letters. */
    public boolean takesResults() {
        return !(upstream().get(0) instanceof SideNode);
    }

    @Override
    public String detail() {
        return sink == null ? "reply to the caller" : mayBlock() ? "sink that may block" : "sink";
    }
}
