package io.millrace.server.internal.check;

import io.millrace.engine.InputMetrics;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.engine.StepMetrics;
import io.millrace.engine.tooling.HelperThreads;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.host.JobAssembler;
import io.millrace.row.Field;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.NodeRows;
import io.millrace.server.internal.api.PreviewRequest;
import io.millrace.server.internal.api.PreviewResponse;
import io.millrace.server.internal.api.Validation;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** Runs as much of a pipeline as has no errors on the first rows of its sources, and keeps the first final rows of each node. One thread owns it. */
public final class Preview {
    private static final int SHOWN_ROWS = 50;
    private static final Duration TIME_LIMIT = Duration.ofSeconds(10);
    /** Inline, a source that waits has had all its rows processed. */
    private static final JobOptions OPTIONS = JobOptions.inline()
            .wording(ServerWording.INSTANCE)
            .stateLimitBytes(128 << 20)
            .closeTimeout(Duration.ofSeconds(2))
            .retryFor(TIME_LIMIT);

    private final CheckedFile file;
    private final PreviewCut cut = new PreviewCut();
    private final Map<String, NodeRows.Builder> seen = new HashMap<>();

    private Preview(CheckedFile file) {
        this.file = file;
    }

    public static PreviewResponse run(PreviewRequest request, PipelineChecker checker)
            throws IOException, InterruptedException {
        Preview preview = new Preview(CheckedFile.read(request.getFile()));
        Flow flow = preview.file.flow().bounded();
        CompiledFlow compiled = preview.file.compile(
                new Flow(
                        flow.name(),
                        flow.nodes(),
                        NodeSettings.NONE.with(Flow.GEOIP, flow.settings().list(Flow.GEOIP))),
                new Sampled(checker, request.getSamplesMap(), preview.cut));
        try (Closeable sources = compiled.sources()) {
            if (compiled.graph().isPresent()) {
                preview.watch(compiled, compiled.pipeline().graph());
                preview.runToEnd(compiled.pipeline());
            }
        } catch (JobFailedException | InvalidPipelineException e) {
            preview.file.refuse(String.valueOf(e.getMessage()));
        }
        Validation.Builder result = preview.file.validation(compiled);
        synchronized (preview.seen) {
            result.getNodesBuilderList()
                    .forEach(node -> node.mergeFrom(Objects.requireNonNull(preview.seen.get(node.getId()))
                            .build()));
        }
        return PreviewResponse.newBuilder()
                .setResult(result)
                .setSourceRows(PreviewCut.STREAM_ROWS)
                .build();
    }

    private void watch(CompiledFlow compiled, PipelineGraph graph) {
        AtomicLong chars = new AtomicLong();
        compiled.rows().forEach((id, rows) -> {
            NodeRows.Builder node = NodeRows.newBuilder();
            List<Field> fields = rows.fields();
            seen.put(id, node);
            if (compiled.unsound().contains(id)) {
                return;
            }
            PipelineStep last = rows.part().step();
            Set<String> sources = compiled
                    .flow()
                    .sourcesOf(compiled.flow().node(id).orElseThrow())
                    .stream()
                    .map(FlowNode::name)
                    .collect(Collectors.toSet());
            last.watch((row, sequence) -> {
                if (!cut.isFinal(sources)) {
                    return;
                }
                synchronized (seen) {
                    node.setRowCount(node.getRowCount() + 1);
                    if (node.getRowsCount() < SHOWN_ROWS && chars.get() < RowMessages.MAX_CHARS) {
                        chars.addAndGet(node.addRows(RowMessages.row(row, fields))
                                .getRows(node.getRowsCount() - 1)
                                .getJson()
                                .length());
                    }
                }
            });
        });
        // A step before a node that has an error has no reader, so it gets a sink.
        List<? extends PipelineStep> steps = graph.steps();
        steps.stream()
                .filter(step -> step.role() != PipelineStep.Role.SINK
                        && steps.stream().noneMatch(other -> other.upstream().contains(step)))
                .forEach(graph::discardRowsOf);
    }

    private void runToEnd(Pipeline pipeline) throws InterruptedException {
        AtomicReference<String> firstBad = new AtomicReference<>("");
        try (io.millrace.engine.Job job =
                pipeline.onBadRow(JobAssembler.droppingAfter(firstBad::set)).start(OPTIONS)) {
            HelperThreads.create("millrace-preview", () -> awaitQuietly(job)).start();
            JobMetrics metrics;
            try {
                if (!cut.await(TIME_LIMIT)) {
                    warn(
                            "",
                            "the preview was cut off after " + TIME_LIMIT.toSeconds()
                                    + " s, and shows only the results that were final");
                }
                metrics = job.metrics();
            } finally {
                cut.release();
            }
            warnOfCuts(metrics.inputs().stream()
                    .anyMatch(input -> input.watermark().isPresent()
                            || input.awaitedWatermark().isPresent()));
            for (InputMetrics input : metrics.inputs()) {
                input.firstEarly()
                        .ifPresent(first -> warn(
                                input.name(),
                                "rows dated well ahead of the others, which move no watermark: " + input.early()
                                        + ". The first is " + first + ": check the clock that stamped it"));
            }
            for (StepMetrics step : metrics.steps()) {
                if (step.late() > 0) {
                    warn(
                            step.name(),
                            "rows that came too late, and are in no result: " + step.late()
                                    + ". Sort the input by time, or set its maxOutOfOrderness");
                }
                if (step.bad() > 0) {
                    warn(
                            step.name(),
                            "bad rows, which fail a job unless onError is drop: " + step.bad()
                                    + ". The first in the preview: " + firstBad.get());
                }
            }
        }
    }

    private void warnOfCuts(boolean waits) {
        for (String stream : cut.cutStreams()) {
            warn(
                    stream,
                    String.format(
                            Locale.ROOT,
                            "the preview stops after %,d rows of this source, and shows only the results that are final by then",
                            PreviewCut.STREAM_ROWS));
        }
        for (String stream : waits ? cut.drainedStreams() : List.<String>of()) {
            warn(
                    stream,
                    "more rows may come from this source, so the preview leaves out the results that wait for them, such as those of open windows");
        }
        for (String table : cut.cutTables()) {
            warn(
                    table,
                    String.format(
                            Locale.ROOT,
                            "a preview loads only %,d rows of a table, so it shows nothing of the lookups in this one: paste some sample rows for it",
                            PreviewCut.TABLE_ROWS));
        }
    }

    private void warn(String step, String message) {
        file.problems().add(Problem.of(Problem.Level.WARNING, CompiledFlow.nodeOf(step), message));
    }

    /** Closing the job throws its failure. */
    private void awaitQuietly(io.millrace.engine.Job job) {
        try {
            job.awaitEnd();
        } catch (JobFailedException | InterruptedException e) {
            System.getLogger("io.millrace.server").log(System.Logger.Level.DEBUG, "a preview failed", e);
        } finally {
            cut.onJobEnd();
        }
    }

    /** Checks each sink's settings, and writes to none. */
    private static final class Sampled extends ServerHost {
        private final Map<String, String> samples = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

        private final PreviewCut cut;

        Sampled(PipelineChecker checker, Map<String, String> samples, PreviewCut cut) {
            super(checker, SourceHistory.NONE);
            this.samples.putAll(samples);
            this.cut = cut;
        }

        @Override
        public Source source(Opening opening, Flow flow) throws IOException {
            String sample = samples.getOrDefault(opening.id(), "");
            Opening ofSample = new Opening(
                    opening.id(),
                    (opening.settings().is("format", "lines")
                                            || opening.settings().is("format", "prefixed-jsonl")
                                    ? opening.settings()
                                    : opening.settings().with("format", List.of()))
                            .with("encoding", List.of()),
                    opening.paths(),
                    opening.read(),
                    opening.timePath(),
                    opening.timeHasUnit(),
                    opening.zone(),
                    opening.declared()
                            .filter(own ->
                                    own.hasMaskedFields() || !opening.settings().hasMessages()),
                    opening.isTable(),
                    opening.warnings());
            Source source = sample.isBlank()
                    ? super.source(opening, flow)
                    : sources.open(
                            ofSample,
                            Optional.empty(),
                            new ByteArrayInputStream(sample.getBytes(StandardCharsets.UTF_8)),
                            "the sample");
            return opening.isTable()
                    ? cut.table(opening.id(), source)
                    : cut.stream(opening.id(), source, sample.isBlank() && sources.isEndless(opening.settings()));
        }

        @Override
        public boolean writesSinks() {
            return false;
        }
    }
}
