package io.millrace.server.internal.jobs;

import io.millrace.engine.JournalOptions;
import io.millrace.engine.UnavailableException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.OutputPlan;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.engine.tooling.UpgradePlan;
import io.millrace.pipelines.internal.OptionValues;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.query.internal.syntax.Span;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.StartJobRequest;
import io.millrace.server.internal.api.StoredPipeline;
import io.millrace.server.internal.api.Succession;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.ServerHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A stored version, made ready to start on its journal or to take a running job over. One thread owns it. */
final class PreparedVersion {
    final CheckedFile file;
    final Flow flow;
    final ServerHost ends;

    private final ServerContext host;
    private final StoredPipeline stored;
    private final Succession succession;
    private final Path journal;

    PreparedVersion(ManagedPipeline owner, ServerContext host, StoredPipeline stored) {
        this.host = host;
        this.stored = stored;
        this.succession = owner.succession(stored).orElse(Succession.getDefaultInstance());
        this.journal = host.data().journalOf(owner.name, stored.getJournal());
        this.file = CheckedFile.read(stored.getFile());
        this.flow = file.flow().atLoad(stored.getLoad(), stored.getKeptLoadsMap());
        Optional<PipelineDescription> recorded = JournalReader.of(journal).lastPipeline();
        // A MaxMind file that has been replaced changes nothing until it is applied.
        List<ReferenceFile> appliedFiles = recorded.filter(last ->
                        owner.succession(stored).isEmpty() || last.files().equals(stored.getReferenceFilesList()))
                .map(JournalReader.of(journal)::filesOf)
                .orElse(List.of());
        this.ends = host.checker()
                .in(Path.of(stored.getFolder()))
                .host(LookupTables.pastOf(
                        recorded,
                        flow,
                        succession.getRenamesMap(),
                        host.data().tablesOf(owner.name, stored),
                        appliedFiles));
    }

    /** Opens its sources, which waits for a first row of each that the journal has no types of. */
    CompiledFlow compile() {
        return file.compile(flow, ends);
    }

    /** The id of the node that keeps it from compiling; empty if none does. */
    String nodeAtFault() {
        return ends.unavailable()
                .or(() -> errors().map(Problem::node).findFirst())
                .orElse("");
    }

    String errorText() {
        return UsageException.withoutSecrets(
                errors().map(error -> error.withNode().text(ServerWording.INSTANCE))
                        .collect(Collectors.joining("\n")));
    }

    void passWarningsTo(RecentWarnings warnings) {
        file.problems().passTo(warning -> warnings.add(ServerWording.summary(warning.withNode())));
    }

    void requireValid() throws IOException {
        if (!file.isValid()) {
            String errors = errorText();
            throw ends.unavailable().isPresent() ? new UnavailableException(errors, null) : new IOException(errors);
        }
    }

    /** What the journal needs follows from the journal itself, so a crash in the middle of an update changes nothing of it. */
    JournalOptions journalOptions(CompiledFlow compiled, StartJobRequest request) {
        UpgradePlan upgrade = UpgradePlan.of(
                journal, compiled.pipeline().graph(), Set.copyOf(stored.getDroppedList()), succession.getRenamesMap());
        JournalOptions options = upgrade.applyTo(host.journal().apply(journal));
        for (long sequence : request.getSkipList()) {
            options = options.skip(sequence);
        }
        for (String output : request.getSkipOutputList()) {
            options = OptionValues.skippingOutput(options, output);
        }
        if (request.getAllowLoss() || losesOnlyWhatWasAccepted(upgrade, compiled)) {
            options = options.allowLoss();
        }
        if (request.getRebuild()) {
            requireRecorded(upgrade);
        }
        return request.getRebuild() || (stored.getRebuilds() && !upgrade.isSame()) ? options.rebuild() : options;
    }

    /** A version can start long after it was applied, and the consent of then covers no file that has got content since. */
    private boolean losesOnlyWhatWasAccepted(UpgradePlan upgrade, CompiledFlow compiled) {
        List<String> accepted = succession.getLossesList();
        if (accepted.isEmpty()) {
            return false;
        }
        List<String> losses =
                new ArrayList<>(StateOutcome.decide(upgrade, compiled).losses());
        losses.addAll(OutputPlan.losses(journal, compiled.pipeline().graph(), succession.getRenamesMap()));
        // A new journal may repeat rows in a topic or a table, which the plan has named from the server's own records.
        boolean isNew = JournalReader.of(journal).lastPipeline().isEmpty();
        return (isNew || !losses.isEmpty()) && accepted.containsAll(losses);
    }

    private Stream<Problem> errors() {
        return file.problems().all().stream().filter(Problem::isError);
    }

    /** A table that was loaded anew, or a field that came later, would be empty for the earlier rows. */
    private static void requireRecorded(UpgradePlan upgrade) {
        for (UpgradePlan.InputField field : upgrade.unrecorded()) {
            if (!field.name().equals(FieldNames.KEY)) {
                throw new UsageException("can't rebuild, since the journal lacks "
                        + Span.quote(field.toString())
                        + " for its earlier rows: start it as it is, or delete and apply it to read its sources anew");
            }
        }
    }
}
