package io.millrace.engine.internal.explain;

import io.millrace.engine.internal.context.SinkDigest;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.trace.Origin;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what some of the rows that were given at one entry come of. The replay's thread owns it. */
public final class OutputFinder implements Tracer.Listener {
    private final Tracer tracer = new Tracer(this);
    private final long sequence;
    private final BiPredicate<Node, Row> takesResult;
    private final BiPredicate<String, Long> takesOutput;
    private final Map<String, Origin> bySteps = new LinkedHashMap<>();
    private int skipped;

    private OutputFinder(
            long sequence, BiPredicate<Node, Row> takesResult, BiPredicate<String, Long> takesOutput, int skipped) {
        this.sequence = sequence;
        this.takesResult = takesResult;
        this.takesOutput = takesOutput;
        this.skipped = skipped;
    }

    /** For the output of this id, of one sink or with null of any. */
    public static OutputFinder ofOutput(@Nullable String sink, long sequence, long id) {
        return new OutputFinder(
                sequence, (step, row) -> false, (name, own) -> own == id && (sink == null || sink.equals(name)), 0);
    }

    /** For a row that a step gave or, if it is a sink, took. */
    public static OutputFinder ofResult(String step, long sequence, Predicate<Row> isWanted, int skipped) {
        return new OutputFinder(
                sequence, (node, row) -> node.name().equals(step) && isWanted.test(row), (name, id) -> false, skipped);
    }

    /** A timer's result never answers a check. */
    static boolean isOutput(SinkNode sink, Tracer tracer) {
        return sink.sink() != null
                || !sink.has(Node.Trait.TIMERS)
                || !tracer.runner().entryContext().isFiring();
    }

    public Tracer tracer() {
        return tracer;
    }

    /** By the name of each step that had such a row. */
    public Map<String, Origin> found() {
        return bySteps;
    }

    @Override
    public void onTaken(Passage passage) {
        if (passage.step() instanceof SinkNode sink && tracer.sequence() == sequence && isOutput(sink, tracer)) {
            SinkDigest given = Objects.requireNonNull(
                    tracer.runner().jobContext().digests().get(sink.name()));
            if (takesOutput.test(sink.name(), given.count() + 1)) {
                bySteps.put(sink.name(), passage.origin);
            }
            onGiven(sink, passage.origin, passage, passage.row());
        }
    }

    @Override
    public void onGiven(Node step, Origin origin, @Nullable Passage passage, FlatRow row) {
        if (tracer.sequence() == sequence && takesResult.test(step, row) && skipped-- == 0) {
            bySteps.put(step.name(), origin);
        }
    }
}
