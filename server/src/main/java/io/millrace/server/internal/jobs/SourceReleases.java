package io.millrace.server.internal.jobs;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.engine.JournalException;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.server.internal.advice.ServerWording;
import io.millrace.server.internal.api.StoredPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What a pipeline's sources may keep on their servers, such as replication slots, and the means to drop that. It is made before a change, since
 * the journal and the file that tell may be gone after it.
 *
 * @param readers what servers know its inputs by
 */
record SourceReleases(
        ManagedPipeline pipeline,
        ServerContext host,
        PathResolver places,
        List<NodeSettings> sources,
        Set<String> readers) {

    static SourceReleases of(ManagedPipeline pipeline, ServerContext host) {
        StoredPipeline stored = pipeline.stored();
        Set<String> readers = new TreeSet<>(stored.getReadersList());
        readersOf(pipeline).forEach(readers::addAll);
        return new SourceReleases(
                pipeline,
                host,
                host.checker().in(Path.of(stored.getFolder())).places(),
                pipeline.flow().nodesOf(FlowNode.Kind.SOURCE).stream()
                        .map(FlowNode::settings)
                        .filter(settings -> settings.can(ConnectorFactory.Ability.LIVE))
                        .toList(),
                readers);
    }

    /** For a pipeline that is deleted. Gives why something may be left, or an empty text. */
    String releaseAll() {
        return sources.stream()
                .flatMap(source -> release(source, readers).stream())
                .collect(Collectors.joining("\n"));
    }

    /** Drops what the pipeline, as it is now, has no more use for. */
    void releaseUnused() {
        SourceReleases now = of(pipeline, host);
        Set<String> unused = new TreeSet<>(readers);
        unused.removeAll(currentReaders());
        for (NodeSettings source : sources) {
            Optional<String> identity = identityOf(source);
            boolean isStillRead = now.sources.stream().map(now::identityOf).anyMatch(identity::equals);
            release(source, isStillRead ? unused : readers);
        }
    }

    /** For a job that has just started, perhaps with other inputs or on a new journal. */
    void onStart() {
        if (!sources.isEmpty()) {
            releaseUnused();
            pipeline.noteReaders(currentReaders());
        }
    }

    private Optional<String> release(NodeSettings source, Set<String> unused) {
        try {
            if (!unused.isEmpty()) {
                places.release(source, unused).forEach(dropped -> pipeline.log("dropped " + dropped));
            }
            return Optional.empty();
        } catch (IOException | IllegalArgumentException e) {
            String reason = UsageException.withoutSecrets(ServerWording.summary(Diagnostic.of(e)));
            pipeline.warnings.add(reason);
            return Optional.of(reason);
        }
    }

    private Optional<String> identityOf(NodeSettings source) {
        try {
            return places.identity(source);
        } catch (IOException | IllegalArgumentException hasNoConnection) {
            return Optional.empty();
        }
    }

    /** Where the journal can't tell, those of the last start. */
    private Set<String> currentReaders() {
        List<Set<String>> versions = readersOf(pipeline);
        return versions.isEmpty() ? Set.copyOf(pipeline.stored().getReadersList()) : versions.get(versions.size() - 1);
    }

    private static List<Set<String>> readersOf(ManagedPipeline pipeline) {
        try {
            JournalReader journal = JournalReader.of(pipeline.journal());
            return journal.exists() ? journal.readers() : List.of();
        } catch (IOException | JournalException damage) {
            return List.of();
        }
    }
}
