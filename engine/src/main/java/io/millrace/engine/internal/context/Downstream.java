package io.millrace.engine.internal.context;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.operators.internal.Operator;

/** The way from a stage to the nodes of later ones. It belongs to that stage's thread. */
public interface Downstream {
    /** Takes the rows and watermarks of one of the streams that a node reads. */
    Operator port(Node reader, int index);

    KeyedPort keyed(OperatorNode node);

    /** Passes on that the entry at hand was bad or late. Only the last stage counts, so that a row counts once. */
    void mark(Verdict verdict);

    /** Sends a checkpoint after all that has been passed on. */
    void checkpoint();
}
