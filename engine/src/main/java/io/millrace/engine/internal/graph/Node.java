package io.millrace.engine.internal.graph;

import io.millrace.row.Schema;
import java.util.List;

/** One step of a {@link Graph}. */
public abstract sealed class Node permits InputNode, OperatorNode, SideNode, SinkNode {
    private final List<Node> upstream;
    private final Schema schema;
    private String name;

    Node(String name, List<Node> upstream, Schema schema) {
        this.name = name;
        this.upstream = upstream;
        this.schema = schema;
    }

    public final String name() {
        return name;
    }

    /** The nodes whose rows this one reads. */
    public final List<Node> upstream() {
        return upstream;
    }

    /** The schema of the rows that it gives or, for a sink, takes. */
    public final Schema schema() {
        return schema;
    }

    /** What it does, in a few words. */
    public abstract String detail();

    /** Whether its rows carry an event time. */
    public boolean isTimed() {
        return !upstream.isEmpty() && upstream.stream().allMatch(Node::isTimed);
    }

    /** Whether its rows can come later than the input rows that cause them. */
    public boolean isDelayed() {
        return upstream.stream().anyMatch(Node::isDelayed);
    }

    final void rename(String newName) {
        name = newName;
    }
}
