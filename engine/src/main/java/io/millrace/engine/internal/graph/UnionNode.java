package io.millrace.engine.internal.graph;

import java.util.List;
import java.util.Set;

/** Several streams of one schema, as one. */
public final class UnionNode extends Node {
    UnionNode(String name, List<Node> streams) {
        super(name, streams, streams.get(0).schema(), Set.of());
        Node first = streams.get(0);
        for (Node other : streams) {
            if (!other.schema().equals(first.schema())) {
                throw new IllegalArgumentException("'" + first.name() + "' has (" + first.schema() + ") but '"
                        + other.name() + "' has (" + other.schema() + "): map them to one schema first"
                        + (first.schema().hasMaskedFields() == other.schema().hasMaskedFields()
                                ? ""
                                : ", and declare a field that is masked in one input so in the other too"));
            }
            requireOneKindOfTime(first, other);
        }
    }

    @Override
    public String detail() {
        return "union";
    }
}
