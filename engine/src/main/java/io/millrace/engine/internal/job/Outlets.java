package io.millrace.engine.internal.job;

import io.millrace.engine.JobFailedException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.commit.CommittingSink;
import io.millrace.engine.internal.commit.SinkHost;
import io.millrace.engine.internal.flow.JobParts;
import io.millrace.engine.internal.flow.Lifecycle;
import io.millrace.engine.internal.flow.Outlet;
import io.millrace.engine.internal.flow.Reply;
import io.millrace.engine.internal.flow.RowTarget;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.plan.Plan;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job's sinks and its reply. */
final class Outlets {
    private final Map<SinkNode, Outlet> byNode = new LinkedHashMap<>();
    private @Nullable Reply reply;
    private Set<Node> repliedTo = Set.of();

    /** {@code sinkOf} gives each node's sink, and null for a reply. */
    Outlets(JobParts parts, Function<SinkNode, @Nullable Sink> sinkOf, Consumer<JobFailedException> failJob) {
        for (Node node : parts.plan().nodes()) {
            if (node instanceof SinkNode end) {
                Sink sink = sinkOf.apply(end);
                if (sink == null) {
                    reply = new Reply(end, parts.counters());
                    repliedTo = end.roots();
                } else {
                    if (sink instanceof CommittingSink committing) {
                        committing.attach(new SinkHost(
                                parts.plan().name(),
                                end.name(),
                                parts.journaling(),
                                parts.newRetries(end),
                                parts.lifecycle()::hasEnded,
                                failJob));
                    }
                    byNode.put(end, new Outlet(end, sink, parts.counters()));
                }
            }
        }
    }

    @Nullable
    Reply reply() {
        return reply;
    }

    /** Calls the node's sink, or fills the reply, on the calling thread. */
    RowTarget direct(SinkNode node) {
        Outlet outlet = byNode.get(node);
        return outlet == null ? Objects.requireNonNull(reply) : outlet;
    }

    Outlet[] of(Plan.Stage stage) {
        return stage.nodes().stream().map(byNode::get).filter(Objects::nonNull).toArray(Outlet[]::new);
    }

    boolean repliesTo(InputNode input) {
        return repliedTo.contains(input);
    }

    void openAll() {
        byNode.values().forEach(Outlet::open);
    }

    void abandonAll() {
        byNode.values().forEach(Outlet::abandon);
    }

    /** Closes each, even if an earlier one fails. */
    static void close(Outlet[] outlets, Lifecycle lifecycle) {
        for (Outlet outlet : outlets) {
            try {
                outlet.close(lifecycle.failure().orElse(null));
            } catch (JobFailedException e) {
                lifecycle.fail(e);
            }
        }
    }
}
