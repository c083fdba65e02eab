package io.millrace.engine.internal.durable.format;

import io.millrace.engine.JournalException;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.internal.graph.CodeVersion;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.graph.UnionNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A pipeline as its journal records it. Whatever changes no result is left out: threads, rate limits, the failure policy, and where
 * late and bad rows go.
 *
 * @param functions a hash of the class files of the user's functions; empty if there are none
 * @param inputs by their channels
 * @param callers the steps that call out, by their channels
 * @param sinks those that take results, by their channels
 */
public record PipelineDescription(
        String name,
        String label,
        List<String> queries,
        String functions,
        int maxRowBytes,
        List<Feed> inputs,
        List<Step> steps,
        List<Port> callers,
        List<Port> sinks) {
    private static final int HASH_CHARS = 16;

    /** An input. Its time's field and unit are empty where it has none. */
    public record Feed(String name, Schema schema, String timeField, String timeNotation, String detail) {
        private static final String BEFORE_ZONE = " in ";
        private static final String UNTIMED = "processing time";
        private static final String LOADED = "loaded first";

        /** Whether it was a table that was read to its end before any other row. */
        public boolean wasLoaded() {
            return detail.equals(LOADED);
        }

        /** Where the rows come from is no part of a pipeline. */
        private Feed withoutSource() {
            return wasLoaded() ? new Feed(name, schema, timeField, timeNotation, UNTIMED) : this;
        }

        /** How to read a row's time. The notation is the unit, if there is one, and then any zone but UTC. */
        public TimeSpec time() {
            String[] parts = timeNotation.split(BEFORE_ZONE, 2);
            return new TimeSpec(
                    timeField,
                    parts[0].isEmpty() ? null : TimeUnit.valueOf(parts[0]),
                    Duration.ZERO,
                    Duration.ZERO,
                    null,
                    parts.length == 1 ? ZoneOffset.UTC : ZoneId.of(parts[1]));
        }
    }

    /** An operator. Its signature is all that its state depends on, beside the rows that it stores; empty if it has no state. */
    public record Step(String name, List<String> upstream, String definition, String signature, Schema schema) {}

    /** Where rows of one schema enter or leave. */
    public record Port(String name, String upstream, Schema schema) {}

    public static PipelineDescription of(Plan plan) {
        List<Step> steps = new ArrayList<>();
        List<Port> callers = new ArrayList<>();
        List<Port> sinks = new ArrayList<>();
        for (Node node : plan.nodes()) {
            List<String> upstream =
                    node.upstream().stream().map(PipelineDescription::nameOf).toList();
            if (node instanceof SinkNode sink && sink.takesResults()) {
                sinks.add(new Port(node.name(), upstream.get(0), node.schema()));
            } else if (node instanceof UnionNode || (node instanceof OperatorNode && !passesThrough(node))) {
                steps.add(new Step(node.name(), upstream, definitionOf(node), signatureOf(node), node.schema()));
            }
            if (node instanceof OperatorNode step && step.work() instanceof StepWork.Async) {
                callers.add(new Port(node.name(), upstream.get(0), node.schema()));
            }
        }
        CodeVersion code = plan.code();
        return new PipelineDescription(
                plan.name(),
                code.label(),
                code.queries().stream().map(String::strip).toList(),
                hashOf(code.functions()),
                plan.settings().maxRowBytes(),
                plan.inputs().stream().map(PipelineDescription::feedOf).toList(),
                steps,
                callers,
                sinks);
    }

    static PipelineDescription read(MetadataDecoder in) {
        Supplier<Port> port = () -> new Port(in.text(), in.text(), in.schema());
        return new PipelineDescription(
                in.text(),
                in.text(),
                in.list(in::text),
                in.text(),
                in.count(),
                in.list(() -> new Feed(in.text(), in.schema(), in.text(), in.text(), in.text())),
                in.list(() -> new Step(in.text(), in.list(in::text), in.text(), in.text(), in.schema())),
                in.list(port),
                in.list(port));
    }

    /** Equal for pipelines that can be taken for the same. The pipeline's name doesn't count. */
    public String fingerprint() {
        MetadataEncoder out = new MetadataEncoder();
        new PipelineDescription(
                        "",
                        label,
                        queries,
                        functions,
                        maxRowBytes,
                        inputs.stream().map(Feed::withoutSource).toList(),
                        // The other steps imply the reorder buffers, which the first release did not have.
                        steps.stream()
                                .filter(step -> !step.definition.equals(ReorderSpec.DEFINITION))
                                .toList(),
                        callers,
                        sinks)
                .write(out);
        return hash(out.toBytes());
    }

    public Optional<Feed> input(String wanted) {
        return inputs.stream().filter(input -> input.name.equals(wanted)).findFirst();
    }

    public Optional<Step> step(String wanted) {
        return steps.stream().filter(step -> step.name.equals(wanted)).findFirst();
    }

    /** A reader for the rows of the entries that this pipeline journals. */
    public EntryRows newEntryRows() {
        return new EntryRows(inputs.stream().map(Feed::schema), callers.stream().map(Port::schema));
    }

    void write(MetadataEncoder out) {
        Consumer<Port> port = each -> out.text(each.name).text(each.upstream).schema(each.schema);
        out.text(name)
                .text(label)
                .list(queries, out::text)
                .text(functions)
                .count(maxRowBytes)
                .list(
                        inputs,
                        input -> out.text(input.name)
                                .schema(input.schema)
                                .text(input.timeField)
                                .text(input.timeNotation)
                                .text(input.detail))
                .list(
                        steps,
                        step -> out.text(step.name)
                                .list(step.upstream, out::text)
                                .text(step.definition)
                                .text(step.signature)
                                .schema(step.schema))
                .list(callers, port)
                .list(sinks, port);
    }

    private static Feed feedOf(InputNode input) {
        TimeSpec time = input.time();
        return time == null
                ? new Feed(input.name(), input.schema(), "", "", input.loadsFirst() ? Feed.LOADED : Feed.UNTIMED)
                : new Feed(
                        input.name(),
                        input.schema(),
                        time.path(input.schema()).isEmpty()
                                ? time.root(input.schema()).name()
                                : time.field(),
                        (time.unit() == null ? "" : time.unit().name())
                                + (time.zone().equals(ZoneOffset.UTC) ? "" : Feed.BEFORE_ZONE + time.zone()),
                        time.definition());
    }

    private static boolean passesThrough(Node node) {
        return node instanceof OperatorNode step
                && (step.work() instanceof StepWork.Exchange || step.work() instanceof StepWork.Pace);
    }

    private static String nameOf(Node node) {
        boolean reorders = node instanceof OperatorNode step
                && step.work() instanceof StepWork.Keyed keyed
                && keyed.spec() instanceof ReorderSpec;
        return passesThrough(node) || reorders ? nameOf(node.upstream().get(0)) : node.name();
    }

    /** Never the node's own wording, which is free to change. */
    private static String definitionOf(Node node) {
        StepWork work = node instanceof OperatorNode step ? step.work() : null;
        if (work instanceof StepWork.Async async) {
            return "up to " + async.maxInFlight() + " calls at once, each within "
                    + Durations.spell(Duration.ofNanos(async.timeoutNs()));
        }
        return work instanceof StepWork.ByOperator own ? own.spec().definition() : "union";
    }

    private static String signatureOf(Node node) {
        StepWork work = node instanceof OperatorNode step ? step.work() : null;
        if (work instanceof StepWork.ByOperator own && own.spec() instanceof StatefulSpec spec) {
            return spec.signature();
        }
        return work instanceof StepWork.Async ? "calls" : "";
    }

    /** A lambda's code lies in the class that it is written in. Millrace's own and the JDK's say nothing of the user's version. */
    private static String hashOf(List<Class<?>> functions) {
        Map<String, byte[]> files = new TreeMap<>();
        for (Class<?> function : functions) {
            String name = function.getName().replaceFirst("\\$\\$Lambda.*", "");
            ClassLoader loader = function.getClassLoader();
            if (loader != null && !name.startsWith("io.millrace.engine.internal.") && !files.containsKey(name)) {
                try (InputStream file = loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
                    files.put(name, file == null ? new byte[0] : file.readAllBytes());
                } catch (IOException e) {
                    throw new JournalException("can't read the class file of " + name + ": " + e, e);
                }
            }
        }
        MetadataEncoder out = new MetadataEncoder();
        return files.isEmpty() ? "" : hash(out.map(files, out::bytes).toBytes());
    }

    private static String hash(byte[] bytes) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes))
                    .substring(0, HASH_CHARS);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
