package io.millrace.engine.internal.durable;

import io.millrace.engine.DurableSink;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JournalException;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.SinkNode;
import io.millrace.engine.internal.lifecycle.JobFailures;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.StopMark;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What opening a pipeline's sinks would destroy. All are asked before any is opened, so that a refusal leaves each as it was. */
public final class OutputLosses {
    private final Map<String, byte[]> saved;
    private final byte @Nullable [] unknown;
    private final Map<String, DurableSink.Loss> losses = new LinkedHashMap<>();

    /** @param saved the sinks' positions at the checkpoint of this sequence, by their names in the plan */
    OutputLosses(JournalFolder folder, List<Node> nodes, Map<String, byte[]> saved, long checkpointed, long last)
            throws IOException {
        this.saved = saved;
        this.unknown = last == 0 ? null : new byte[0];
        boolean wasClosed = checkpointed == last && StopMark.isAt(folder, last);
        for (Node node : nodes) {
            if (node instanceof SinkNode end && end.sink() instanceof DurableSink sink) {
                try {
                    sink.lossAt(end.schema(), saved.getOrDefault(end.name(), unknown), wasClosed)
                            .ifPresent(loss -> losses.put(end.name(), loss));
                } catch (Exception cause) {
                    throw JobFailures.of(end.name(), 0, null, cause);
                }
            }
        }
    }

    /** See {@code OutputPlan.losses}. */
    public static List<Diagnostic> preview(Path journal, Graph graph, Map<String, String> renames) {
        try {
            return JournalErrors.wording(() -> read(journal, graph, renames)).all();
        } catch (JobFailedException e) {
            throw new InvalidPipelineException(String.valueOf(e.getMessage()), e);
        }
    }

    List<Diagnostic> all() {
        return losses.values().stream().map(DurableSink.Loss::reason).toList();
    }

    /** Where a sink is to be opened, once its loss has been allowed. */
    byte @Nullable [] positionOf(String sink) {
        DurableSink.Loss loss = losses.get(sink);
        return loss != null && loss.isTotal() ? null : saved.getOrDefault(sink, unknown);
    }

    /** One refusal that names every loss, so that consent is never given to one that was not shown. */
    static JournalException refusal(List<Diagnostic> losses) {
        Remedy consent =
                JobRemedies.ALLOW_LOSS.advise(losses.size() == 1 ? "accept that with" : "accept all that with");
        boolean offersConsent = losses.get(0).remedies().stream()
                .anyMatch(remedy -> remedy.setting().equals(consent.setting()));
        return JournalErrors.refusal(
                losses.stream().map(Diagnostic::message).collect(Collectors.joining("; ")),
                Stream.concat(
                                losses.stream().flatMap(loss -> loss.remedies().stream()),
                                offersConsent ? Stream.empty() : Stream.of(consent))
                        .distinct()
                        .toArray(Remedy[]::new));
    }

    private static OutputLosses read(Path journal, Graph graph, Map<String, String> renames) throws IOException {
        JournalUpgradePlan upgrade = JournalUpgradePlan.preview(journal, graph, Set.of(), renames);
        return new OutputLosses(
                upgrade.history().folder(),
                graph.nodes(),
                upgrade.positions(),
                upgrade.checkpointSequence(),
                upgrade.lastSequence());
    }
}
