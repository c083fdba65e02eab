package io.millrace.server.internal.why;

import io.millrace.engine.Explainer;
import io.millrace.engine.JournalException;
import io.millrace.engine.Pipeline;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.StateBudget;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.RecordedFlows;
import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.WhyRequest;
import io.millrace.server.internal.api.WhyResponse;
import io.millrace.server.internal.check.RowMessages;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Answers questions on a row from its job's journal, one at a time, since each loads a copy of the job's state. Any thread may use it. */
public final class WhyReader {
    private static final int MAX_LIMIT = 1000;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Semaphore turn = new Semaphore(1, true);

    /**
     * Where a tap's rows come from.
     *
     * @param fields those that it shows
     */
    public record Tapped(String step, List<Field> fields) {}

    /** {@code isCancelled} says whether the caller has gone, which ends the replay. */
    public WhyResponse answer(
            WhyRequest request, Path journal, Optional<Tapped> tapped, StateBudget memory, BooleanSupplier isCancelled)
            throws IOException, InterruptedException {
        if (request.getLimit() < 0 || request.getLimit() > MAX_LIMIT) {
            throw new UsageException("the limit can't be " + request.getLimit() + ": give up to " + MAX_LIMIT);
        }
        JournalReader reader = JournalReader.of(journal);
        if (!reader.exists()) {
            throw new UsageException(
                    "'" + request.getName() + "' has not run yet, so it has no row to explain: start it");
        }
        Explainer explainer = Explainer.of(journal)
                .listing(request.getLimit() == 0 ? Explainer.DEFAULT_ROWS : request.getLimit())
                .stateBudget(memory)
                .onProgress((sequence, last) -> {
                    if (isCancelled.getAsBoolean()) {
                        throw new UsageException("the call was cancelled");
                    }
                });
        if (!turn.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new UnavailableException("another row is being explained: try again in a moment", null);
        }
        try {
            Pipeline[] recorded = reader.pipelines().stream()
                    .map(version -> rebuilt(reader, version))
                    .toArray(Pipeline[]::new);
            return WhyMessages.of(tapped.map(tap -> explainer.result(
                            tap.step,
                            request.getSequence(),
                            row -> shows(tap, row, request.getJson()),
                            request.getRepeat(),
                            recorded))
                    .orElseGet(() -> explainer.row(request.getSequence(), recorded)));
        } catch (JournalException refusal) {
            throw new UsageException(Diagnostic.of(refusal).text(ServerWording.INSTANCE));
        } finally {
            turn.release();
        }
    }

    private static Pipeline rebuilt(JournalReader reader, PipelineDescription version) {
        Pipeline pipeline = Pipeline.named(version.name());
        RecordedFlows.rebuild(reader, version, pipeline);
        return pipeline;
    }

    private static boolean shows(Tapped tap, Row row, String json) {
        List<Field> fields = tap.fields.stream()
                .flatMap(field -> row.schema().find(field.name()).stream())
                .toList();
        return RowMessages.row(row, fields).getJson().equals(json);
    }
}
