package io.millrace.operators.internal.v1;

import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.logical.SavedLayout;
import io.millrace.operators.internal.spec.AnalyticSpec;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.DeduplicateSpec;
import io.millrace.operators.internal.spec.JoinSpec;
import io.millrace.operators.internal.spec.LookBackSpec;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.internal.spec.RunningSpec;
import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.internal.spec.SlidingSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.operators.internal.spec.TriggeredSpec;
import io.millrace.operators.internal.spec.TumblingSpec;
import java.util.Optional;

/** Finds the decoder for a step's state. */
public final class Version1 {
    private Version1() {}

    /** The decoder for the step's version 1 layout; empty if it has none. */
    public static Optional<SavedLayout> decoder(StatefulSpec spec, OperatorContext context) {
        if (spec instanceof TumblingSpec tumbling) {
            return Optional.of(new TumblingDecoder(context, tumbling.grouping()));
        }
        if (spec instanceof SlidingSpec sliding) {
            return Optional.of(new SlidingDecoder(context, sliding));
        }
        if (spec instanceof SessionSpec session) {
            return Optional.of(new SessionDecoder(context, session.grouping()));
        }
        if (spec instanceof TriggeredSpec triggered) {
            return Optional.of(KeyTableDecoder.triggered(context, triggered));
        }
        if (spec instanceof RunningSpec running) {
            return Optional.of(KeyTableDecoder.running(context, running));
        }
        if (spec instanceof DeduplicateSpec deduplicate) {
            return Optional.of(new DeduplicateDecoder(context, deduplicate.keying()));
        }
        if (spec instanceof LookBackSpec lookBack) {
            return Optional.of(new LookBackDecoder(context, lookBack));
        }
        if (spec instanceof ProcessSpec process) {
            return Optional.of(new ProcessDecoder(context, process.keying(), process.states(), process.ttlNs()));
        }
        if (spec instanceof AnalyticSpec analytic) {
            return Optional.of(new ProcessDecoder(context, analytic.keying(), analytic.states(), analytic.ttlNs()));
        }
        if (spec instanceof JoinSpec join && !(spec instanceof LookupJoinSpec)) {
            return Optional.of(new TimedJoinDecoder(context, join.pairing(), spec instanceof AsOfJoinSpec));
        }
        return spec instanceof LookupJoinSpec lookup
                ? Optional.of(new LookupJoinDecoder(context, lookup.pairing()))
                : Optional.empty();
    }
}
