package io.millrace.engine.internal.flow;

import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.operators.internal.KeyCopy;
import io.millrace.row.internal.FlatRow;
import java.util.concurrent.CompletableFuture;

/** A request for one key's state, on its way to the thread that holds it. */
public record StateQuery(OperatorNode step, FlatRow keyRow, CompletableFuture<KeyCopy> answer) {}
