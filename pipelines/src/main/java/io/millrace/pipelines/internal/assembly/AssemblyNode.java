package io.millrace.pipelines.internal.assembly;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.query.internal.relation.Relation;
import io.millrace.row.Schema;
import java.util.List;
import java.util.stream.Stream;

/** The rows at one place of an {@link Assembly}. */
public final class AssemblyNode {
    /** Its place in the blueprint, from 0. */
    final int line;

    final Relation relation;

    AssemblyNode(int line, Relation relation) {
        this.line = line;
        this.relation = relation;
    }

    public Schema schema() {
        return relation.stream().schema();
    }

    /** Whether these are the inserts, updates and deletes that a sink gets of a table's changes. */
    public boolean saysChanges() {
        return SinkNode.changeKeyOf(step()).isPresent();
    }

    /** The step that gives them. */
    public Node step() {
        return relation.stream().node();
    }

    /** The paths of the fields that hold each row's event time. */
    public List<List<String>> times() {
        return relation.times().stream()
                .map(time -> Stream.concat(
                                Stream.of(schema().fields().get(time.index()).name()), time.path().stream())
                        .toList())
                .toList();
    }
}
