package io.millrace.engine.internal.graph;

import io.millrace.engine.Delivery;
import io.millrace.engine.DurableSink;
import io.millrace.engine.Sink;
import io.millrace.operators.internal.spec.ReplacingSpec;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where rows leave: to a sink, or as the answer to a check. */
public final class SinkNode extends Node {
    private final @Nullable Sink sink;
    private final boolean takesRepeats;
    /** Asked once, since an answer that changed during planning would leave the sink in no stage. */
    private final boolean mayBlock;

    SinkNode(String name, Node upstream, @Nullable Sink sink) {
        super(name, List.of(upstream), upstream.schema(), Set.of());
        MarkedSink marked = sink == null ? null : MarkedSink.of(sink);
        if (marked != null && upstream instanceof SideNode) {
            marked.sink().keepPrivate();
        }
        this.sink = marked == null ? null : marked.sink();
        this.takesRepeats = marked == null || marked.takesRepeats();
        this.mayBlock = marked != null && (marked.blocks() || marked.sink().mayBlock());
    }

    /** The sink; null for a reply. */
    public @Nullable Sink sink() {
        return sink;
    }

    /** Whether it gets the rows that recovery gives again. A sink that goes back to its saved position always does. */
    public boolean takesRepeats() {
        return takesRepeats || sink instanceof DurableSink;
    }

    /** The fields by which its rows are upserts and deletes; none unless they come of a table's changes. */
    public List<String> changeKey() {
        return changeKeyOf(upstream().get(0)).orElse(List.of());
    }

    /** The key of a step that a sink has before it, whose rows say what they change; empty for any other node. */
    public static Optional<List<String>> changeKeyOf(Node node) {
        return node instanceof OperatorNode step
                        && step.work() instanceof StepWork.Keyed keyed
                        && keyed.spec() instanceof ReplacingSpec spec
                        && spec.front() == ReplacingSpec.Front.CHANGE
                ? Optional.of(spec.grouping().keys())
                : Optional.empty();
    }

    /** Whether the sink has a {@link Sink#flush} of its own. */
    public boolean flushes() {
        return sink != null && overrides(sink, "flush");
    }

    /** Whether a sink has an {@link Sink#open} or a {@link Sink#close} of its own. */
    public static boolean opens(Sink sink) {
        return overrides(sink, "open", Schema.class) || overrides(sink, "close");
    }

    /** Whether a sink has a {@link Sink#accept(Row, Delivery)} of its own. */
    public static boolean takesDelivery(Sink sink) {
        return overrides(sink, "accept", Row.class, Delivery.class);
    }

    private static boolean overrides(Sink sink, String method, Class<?>... parameters) {
        try {
            return sink.getClass().getMethod(method, parameters).getDeclaringClass() != Sink.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Sink." + method + " is missing", e);
        }
    }

    public boolean mayBlock() {
        return mayBlock;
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
