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
import io.millrace.engine.internal.time.TimeFormula;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineDescription.Input;
import io.millrace.engine.tooling.PipelineDescription.Port;
import io.millrace.engine.tooling.PipelineDescription.Step;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.spec.ReorderSpec;
import io.millrace.operators.internal.spec.StatefulSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Describes a plan for its journal, and reads and writes that description. Its texts are part of the stored format. */
public final class PipelineCodec {
    /** The detail of a table that was read to its end first. */
    public static final String LOADED = "loaded first";

    private static final String UNTIMED = "processing time";
    private static final String BEFORE_ZONE = " in ";
    private static final String COMPUTED = "computed";
    private static final int HASH_CHARS = 16;

    private PipelineCodec() {}

    public static PipelineDescription describe(Plan plan) {
        List<Step> steps = new ArrayList<>();
        List<Port> callers = new ArrayList<>();
        List<Port> sinks = new ArrayList<>();
        for (Node node : plan.nodes()) {
            List<String> upstream =
                    node.upstream().stream().map(PipelineCodec::nameOf).toList();
            if (node instanceof SinkNode sink && sink.takesResults()) {
                sinks.add(new Port(node.name(), upstream.get(0), node.schema(), sink.changeKey()));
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
                plan.inputs().stream().map(PipelineCodec::inputOf).toList(),
                steps,
                callers,
                sinks,
                code.files().stream().map(ReferenceFile::sha256).toList());
    }

    static PipelineDescription read(MetadataDecoder in) {
        Supplier<Port> port = () -> new Port(in.text(), in.text(), in.schema());
        return new PipelineDescription(
                in.text(),
                in.text(),
                in.list(in::text),
                in.text(),
                in.count(),
                in.list(() -> new Input(in.text(), in.schema(), in.text(), in.text(), in.text())),
                in.list(() -> new Step(in.text(), in.list(in::text), in.text(), in.text(), in.schema())),
                in.list(port),
                withKeys(in.list(port), in),
                in.hasMore() ? in.list(in::text) : List.of());
    }

    private static List<Port> withKeys(List<Port> sinks, MetadataDecoder in) {
        return in.hasMore()
                ? sinks.stream()
                        .map(sink -> new Port(sink.name(), sink.upstream(), sink.schema(), in.list(in::text)))
                        .toList()
                : sinks;
    }

    static void write(PipelineDescription pipeline, MetadataEncoder out) {
        Consumer<Port> port =
                each -> out.text(each.name()).text(each.upstream()).schema(each.schema());
        out.text(pipeline.name())
                .text(pipeline.label())
                .list(pipeline.queries(), out::text)
                .text(pipeline.functions())
                .count(pipeline.maxRowBytes())
                .list(
                        pipeline.inputs(),
                        input -> out.text(input.name())
                                .schema(input.schema())
                                .text(input.timeField())
                                .text(input.timeNotation())
                                .text(input.detail()))
                .list(
                        pipeline.steps(),
                        step -> out.text(step.name())
                                .list(step.upstream(), out::text)
                                .text(step.definition())
                                .text(step.signature())
                                .schema(step.schema()))
                .list(pipeline.callers(), port)
                .list(pipeline.sinks(), port);
        // Left out where there are none, so that other pipelines keep their fingerprints.
        boolean hasFiles = !pipeline.files().isEmpty();
        if (hasFiles
                || pipeline.sinks().stream().anyMatch(sink -> !sink.changeKey().isEmpty())) {
            pipeline.sinks().forEach(sink -> out.list(sink.changeKey(), out::text));
        }
        if (hasFiles) {
            out.list(pipeline.files(), out::text);
        }
    }

    /** See {@link PipelineDescription#fingerprint}. */
    public static String fingerprint(PipelineDescription pipeline) {
        MetadataEncoder out = new MetadataEncoder();
        write(
                new PipelineDescription(
                        "",
                        pipeline.label(),
                        pipeline.queries(),
                        pipeline.functions(),
                        pipeline.maxRowBytes(),
                        pipeline.inputs().stream()
                                .map(PipelineCodec::withoutSource)
                                .toList(),
                        // The other steps imply the reorder buffers, which the first release did not have.
                        pipeline.steps().stream()
                                .filter(step -> !step.definition().equals(ReorderSpec.DEFINITION))
                                .toList(),
                        pipeline.callers(),
                        pipeline.sinks(),
                        pipeline.files()),
                out);
        return hash(out.toBytes());
    }

    /** A reader for the rows of the entries that a pipeline journals. */
    public static EntryRows entryRowsOf(PipelineDescription pipeline) {
        return new EntryRows(
                pipeline.inputs().stream().map(Input::schema),
                pipeline.callers().stream().map(Port::schema));
    }

    /** Whether a formula gave an input's time. Its text then stands in the place of the field. */
    public static boolean hasComputedTime(Input input) {
        return input.timeNotation().startsWith(COMPUTED);
    }

    /** How to read a time that is not computed. The notation is the unit, if there is one, and then any zone but UTC. */
    public static TimeSpec timeOf(Input input) {
        String[] parts = input.timeNotation().split(BEFORE_ZONE, 2);
        return new TimeSpec(
                input.timeField(),
                parts[0].isEmpty() ? null : TimeUnit.valueOf(parts[0]),
                Duration.ZERO,
                Duration.ZERO,
                null,
                parts.length == 1 ? ZoneOffset.UTC : ZoneId.of(parts[1]),
                null);
    }

    /** Where the rows come from is no part of a pipeline. */
    private static Input withoutSource(Input input) {
        return input.wasLoaded()
                ? new Input(input.name(), input.schema(), input.timeField(), input.timeNotation(), UNTIMED)
                : input;
    }

    private static Input inputOf(InputNode input) {
        TimeSpec time = input.time();
        if (time == null) {
            return new Input(input.name(), input.schema(), "", "", input.loadsFirst() ? LOADED : UNTIMED);
        }
        String notation = (time.unit() == null ? "" : time.unit().name())
                + (time.zone().equals(ZoneOffset.UTC) ? "" : BEFORE_ZONE + time.zone());
        TimeFormula formula = time.formula();
        if (formula != null) {
            return new Input(
                    input.name(), input.schema(), formula.text(), COMPUTED + " " + notation, time.definition());
        }
        String field =
                time.path(input.schema()).isEmpty() ? time.root(input.schema()).name() : time.field();
        return new Input(input.name(), input.schema(), field, notation, time.definition());
    }

    private static boolean passesThrough(Node node) {
        return node instanceof OperatorNode step
                && (step.work() instanceof StepWork.Exchange
                        || step.work() instanceof StepWork.Pace
                        || step.work() instanceof StepWork.Serial);
    }

    /** The name by which a description lists this node as another step's upstream. */
    public static String nameOf(Node node) {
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

    /** A short hash of a text, as versions store it. */
    public static String hash(String text) {
        return hash(text.getBytes(StandardCharsets.UTF_8));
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
