package io.millrace.server.internal.jobs;

import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.engine.Job;
import io.millrace.engine.JobState;
import io.millrace.engine.KeyState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.tooling.HelperThreads;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.StepId;
import io.millrace.operators.State;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.RecordedFlows;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.query.internal.step.MaterializedView;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.server.internal.access.UnknownNameException;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.ViewRequest;
import io.millrace.server.internal.api.ViewResponse;
import io.millrace.server.internal.check.RowMessages;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads materialized views: from a job that runs, and else from its journal. Any thread may use it. */
final class ViewReader {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 10_000;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Scheduler scheduler;

    private record Found(ManagedPipeline pipeline, FlowNode node) {
        String name() {
            return pipeline.name + "/" + node.name();
        }

        /** Its step in the journal, which has the old version's names until a new one has started. */
        Optional<PipelineDescription.Step> stepIn(PipelineDescription recorded) {
            Map<String, String> successors = new HashMap<>();
            pipeline.succession(pipeline.stored())
                    .ifPresent(pending -> pending.getOriginsMap().forEach((now, old) -> successors.put(old, now)));
            return recorded.steps().stream()
                    .filter(step -> isHeldBy(StepId.of(successors.getOrDefault(step.name(), step.name()))))
                    .max(Comparator.comparing(step -> successors.containsKey(step.name())));
        }

        /** Whether the journal lacks its rows, or has only those that the next start replaces. A job that waits for its first row has none to lack. */
        boolean awaitsStart(Optional<PipelineDescription.Step> held, boolean hasRun) {
            StoredPipeline stored = pipeline.stored();
            if (held.isEmpty()) {
                return hasRun || stored.getWanted() == StoredPipeline.Wanted.STOPPED;
            }
            return pipeline.succession(stored)
                    .filter(pending -> !pending.getOriginsMap()
                                    .containsValue(held.get().name())
                            || pending.getOriginsMap().keySet().stream().noneMatch(step -> isHeldBy(StepId.of(step))))
                    .isPresent();
        }

        private boolean isHeldBy(StepId step) {
            return step.node().equals(node.name()) && step.kind().startsWith("view");
        }
    }

    ViewReader(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    ViewResponse get(ViewRequest request) throws IOException, InterruptedException {
        if (request.getLimit() < 0 || request.getLimit() > MAX_LIMIT) {
            throw new UsageException("the limit can't be " + request.getLimit() + ": give up to " + MAX_LIMIT);
        }
        Found view = find(request.getView());
        int limit = request.getLimit() == 0 ? DEFAULT_LIMIT : request.getLimit();
        view.pipeline.launch().ifPresent(Scheduler::outcomeOf);
        view.pipeline.requireJournal();
        ViewResponse.Builder response =
                ViewResponse.newBuilder().setPipeline(view.pipeline.name).setView(view.node.name());
        Optional<PipelineDescription> recorded =
                JournalReader.of(view.pipeline.journal()).lastPipeline();
        Optional<PipelineDescription.Step> held = recorded.flatMap(view::stepIn);
        if (view.awaitsStart(held, recorded.isPresent())) {
            throw new UsageException("the view " + Span.quote(view.name())
                    + " has not been computed yet, since its job has not run since it was applied: start the job");
        }
        if (held.isEmpty()) {
            return response.build();
        }
        String step = held.get().name();
        Schema schema = held.get().schema();
        Field key = schema.find(FieldNames.name(
                                view.node.settings().text("groupByField").orElseThrow())
                        .value())
                .orElse(schema.fields().get(0));
        Optional<Object> wanted = request.hasKey() ? Optional.of(valueOf(request.getKey(), key)) : Optional.empty();
        List<KeyState> states = ofJob(
                        view,
                        job -> wanted.map(value -> List.of(job.readState(step, value)))
                                .orElseGet(() -> job.readKeys(step, limit + 1)))
                .orElseGet(() -> ofJournal(view.pipeline.journal(), recorded.orElseThrow(), step, wanted, limit + 1));
        List<Row> rows = states.stream()
                .flatMap(state -> state.value(State.value(MaterializedView.STATE, schema)).stream())
                .toList();
        long chars = 0;
        for (Iterator<Row> each =
                        rows.stream().limit(limit).sorted(byValueOf(key)).iterator();
                each.hasNext() && chars < RowMessages.MAX_CHARS; ) {
            Row row = each.next();
            chars += response.addRows(RowMessages.row(row, row.schema().fields()))
                    .getRows(response.getRowsCount() - 1)
                    .getJson()
                    .length();
        }
        return response.addAllColumns(RowMessages.columns(schema.fields()))
                .setMore(response.getRowsCount() < rows.size())
                .build();
    }

    /** By its id, by its pipeline's name and that, or by the name of a pipeline that has no other. */
    private Found find(String name) {
        List<Found> all = scheduler.pipelines.values().stream()
                .flatMap(pipeline ->
                        pipeline.flow().nodesOf(FlowNode.Kind.VIEW).stream().map(node -> new Found(pipeline, node)))
                .toList();
        List<Found> found = all.stream()
                .filter(view -> view.name().equals(name) || view.node.name().equals(name))
                .toList();
        found = found.isEmpty()
                ? all.stream().filter(view -> view.pipeline.name.equals(name)).toList()
                : found;
        if (found.isEmpty()) {
            throw new UnknownNameException(
                    "view",
                    name,
                    all.stream()
                            .map(view -> name.contains("/") ? view.name() : view.node.name())
                            .toList());
        }
        if (found.size() > 1) {
            throw new UsageException(Span.quote(name) + " could be "
                    + found.stream().map(Found::name).collect(Collectors.joining(" or ")) + ": name one");
        }
        return found.get(0);
    }

    /** Empty if the job is not running. The question queues behind the job's rows, so one that a sink holds back can't answer. */
    private static Optional<List<KeyState>> ofJob(Found view, Function<Job, List<KeyState>> read)
            throws IOException, InterruptedException {
        Optional<Job> job =
                view.pipeline.live().map(live -> live.job).filter(running -> running.state() == JobState.RUNNING);
        if (job.isEmpty()) {
            return Optional.empty();
        }
        FutureTask<List<KeyState>> answer = new FutureTask<>(() -> read.apply(job.get()));
        HelperThreads.create("millrace-view", answer).start();
        try {
            return Optional.of(answer.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            throw new UnavailableException(
                    "the job of " + view.name() + " has not answered in " + PATIENCE.toSeconds()
                            + " s, since its rows are held back: see what its sinks wait for",
                    e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IllegalArgumentException unfit) {
                throw unfit;
            }
            return Optional.empty(); // It has ended meanwhile.
        } finally {
            answer.cancel(true);
        }
    }

    /** One at a time, since each loads a step's whole state. */
    private synchronized List<KeyState> ofJournal(
            Path journal, PipelineDescription recorded, String step, Optional<Object> key, int limit) {
        PipelineGraph graph =
                RecordedFlows.rebuild(JournalReader.of(journal), recorded, Pipeline.named(recorded.name()));
        return key.map(value -> List.of(JournalReader.of(journal).readState(graph, step, value)))
                .orElseGet(() -> JournalReader.of(journal).readKeys(graph, step, limit));
    }

    private static Object valueOf(String text, Field key) {
        try {
            return switch (key.type().kind()) {
                case BIGINT -> Long.valueOf(text);
                case DECIMAL -> new BigDecimal(text);
                case DOUBLE -> Double.valueOf(text);
                case BOOLEAN -> OptionValues.oneOf("the key", text, Map.of("true", true, "false", false));
                case TIMESTAMP -> OptionValues.time(text).orElseThrow(IllegalArgumentException::new);
                case BYTES -> Base64.getDecoder().decode(text);
                case STRING, JSON -> text;
            };
        } catch (IllegalArgumentException e) {
            throw new UsageException(
                    "the view's key '" + key.name() + "' is " + key.type() + ", which " + Span.quote(text) + " is not");
        }
    }

    private static Comparator<Row> byValueOf(Field key) {
        Function<Row, Field> own = row -> row.schema().fields().get(key.index());
        return Comparator.<Row>comparingDouble(
                        row -> row.value(own.apply(row)) instanceof Number number ? number.doubleValue() : 0)
                .thenComparing(row -> String.valueOf(ValueText.of(row, own.apply(row))));
    }
}
