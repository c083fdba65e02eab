package io.millrace.engine.internal.plan;

import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.ServerSink;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.row.internal.Column;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The checks that need the whole graph, or the options too. */
final class GraphChecks {
    private GraphChecks() {}

    static void check(String name, List<Node> nodes, JobSettings settings) {
        if (nodes.stream().noneMatch(InputNode.class::isInstance)) {
            throw new InvalidPipelineException("pipeline '" + name + "' has no input: add one with input()");
        }
        Set<Node> read =
                nodes.stream().flatMap(node -> node.upstream().stream()).collect(Collectors.toSet());
        for (Node node : nodes) {
            if (!(node instanceof SinkNode) && !read.contains(node)) {
                throw new InvalidPipelineException(
                        "the rows of '" + node.name() + "' go nowhere: end its stream with to() or reply()");
            }
            if (Column.fixedBytes(node.schema()) > settings.maxRowBytes()) {
                throw new InvalidPipelineException(
                        "the rows of '" + node.name() + "' take at least " + Column.fixedBytes(node.schema())
                                + " bytes, past the limit of " + settings.maxRowBytes() + ": raise maxRowBytes");
            }
        }
        checkSinks(
                nodes.stream()
                        .filter(SinkNode.class::isInstance)
                        .map(SinkNode.class::cast)
                        .toList(),
                settings);
        if (settings.singleThreaded() && (settings.journal() != null || sourceThreads(nodes) > 0)) {
            throw new InvalidPipelineException("singleThreaded can't hold, since "
                    + (settings.journal() != null ? "a journal takes checkpoints" : "a source is read")
                    + " on a thread of its own: leave the option out");
        }
        RingSettings rings = settings.rings();
        if (rings != null && rings.singleProducer()) {
            checkSingleProducer(nodes);
        }
    }

    static void checkRequests(Graph graph) {
        if (graph.requestsKeptNs() > 0 && !graph.replies()) {
            throw new InvalidPipelineException(
                    "pipeline '" + graph.name()
                            + "' remembers requests, and answers none: end a stream with reply(), or leave rememberRequests out");
        }
    }

    private static void checkSinks(List<SinkNode> sinks, JobSettings settings) {
        List<SinkNode> replies =
                sinks.stream().filter(sink -> sink.sink() == null).toList();
        if (!replies.isEmpty() && settings.rings() != null) {
            throw new InvalidPipelineException(
                    "'" + replies.get(0).name()
                            + "' answers on the caller's thread, which a staged job doesn't use: start with JobOptions.inline(), or use to()");
        }
        if (replies.size() > 1) {
            throw new InvalidPipelineException("'" + replies.get(0).name() + "' and '"
                    + replies.get(1).name() + "' both reply, and a check has one answer: keep one");
        }
        JournalSettings journal = settings.journal();
        for (JournalSettings.Output output : journal == null
                ? Set.<JournalSettings.Output>of()
                : journal.fixes().skippedOutputs()) {
            if (sinks.stream()
                    .noneMatch(sink -> sink.name().equals(output.sink()) && sink.sink() instanceof ServerSink)) {
                throw new InvalidPipelineException("can't skip an output of '" + output.sink()
                        + "', which is no sink of a server: give the name that the failure gave");
            }
        }
        IdentityHashMap<Sink, SinkNode> blocking = new IdentityHashMap<>();
        for (SinkNode sink : sinks) {
            SinkNode twin = sink.mayBlock() ? blocking.put(sink.sink(), sink) : null;
            if (twin != null) {
                throw new InvalidPipelineException("'" + twin.name() + "' and '" + sink.name()
                        + "' are one sink, which would be opened twice: give each stream its own");
            }
        }
    }

    /** One for each live source, and one for all the others. */
    static long sourceThreads(List<Node> nodes) {
        List<InputNode> sourced = nodes.stream()
                .filter(node -> node instanceof InputNode input && input.source() != null)
                .map(InputNode.class::cast)
                .toList();
        long live = sourced.stream().filter(InputNode::isLive).count();
        return live + (live < sourced.size() ? 1 : 0);
    }

    private static void checkSingleProducer(List<Node> nodes) {
        boolean hasPublishers =
                nodes.stream().anyMatch(node -> node instanceof InputNode input && input.source() == null);
        if (sourceThreads(nodes) + (hasPublishers ? 1 : 0) > 1) {
            throw new InvalidPipelineException(
                    "singleProducer can't hold, since the job reads a source on a thread of its own and has publishers or live sources too: leave the option out");
        }
    }
}
