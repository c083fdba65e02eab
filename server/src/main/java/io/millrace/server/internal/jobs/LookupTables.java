package io.millrace.server.internal.jobs;

import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.engine.tooling.PipelineStep;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.engine.tooling.StepId;
import io.millrace.journal.PrivateFiles;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.Problem;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.server.internal.check.CheckedFile;
import io.millrace.server.internal.check.SourceHistory;
import io.millrace.server.internal.store.EncryptedCopy;
import io.millrace.server.internal.versions.NodeMatch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A pipeline's lookup tables. A job reads its own copy of a table's file, so that an edit changes nothing until it is applied. A table
 * that the journal's input can't take, as with other columns, is loaded as a new input, under the number of that load.
 */
final class LookupTables {
    private LookupTables() {}

    /** For a job: it copies each table's file at the first start of a load. */
    static SourceHistory pastOf(
            Optional<PipelineDescription> recorded,
            Flow flow,
            Map<String, String> renames,
            Path copies,
            List<ReferenceFile> appliedFiles) {
        SourceHistory schemas = schemasOf(recorded, flow, renames);
        return new SourceHistory() {
            @Override
            public Optional<Schema> schemaOf(String source) {
                return schemas.schemaOf(source);
            }

            @Override
            public Optional<PipelineDescription> recorded() {
                return recorded;
            }

            @Override
            public List<ReferenceFile> appliedFiles() {
                return appliedFiles;
            }

            @Override
            public boolean isApplied() {
                return true;
            }

            @Override
            public Path fileOfTable(String source, Path named, boolean isMasked) throws IOException {
                Path copy = copyOf(copies, source, named);
                if (!Files.exists(copy) && Files.exists(named)) {
                    Path folder = Objects.requireNonNull(copy.getParent());
                    PrivateFiles.createFolder(copies);
                    PrivateFiles.createFolder(folder);
                    Path unfinished = folder.resolve(copy.getFileName() + PrivateFiles.UNFINISHED);
                    if (isMasked) {
                        EncryptedCopy.write(named, unfinished);
                    } else {
                        try (OutputStream out = Channels.newOutputStream(
                                PrivateFiles.open(unfinished).truncate(0))) {
                            Files.copy(named, out);
                        }
                    }
                    PrivateFiles.force(unfinished);
                    Files.move(unfinished, copy, StandardCopyOption.ATOMIC_MOVE);
                    PrivateFiles.force(folder);
                }
                return Files.exists(copy) ? copy : named;
            }
        };
    }

    static SourceHistory schemasOf(Optional<PipelineDescription> recorded, Flow flow, Map<String, String> renames) {
        Set<String> tables = flow.tables();
        return new SourceHistory() {
            @Override
            public Optional<Schema> schemaOf(String source) {
                return recorded.flatMap(last -> last.input(
                                tables.contains(source)
                                        ? flow.inputOfTable(source)
                                        : NodeMatch.oldIdOf(source, renames)))
                        .map(PipelineDescription.Input::schema);
            }

            @Override
            public Optional<PipelineDescription> recorded() {
                return recorded;
            }
        };
    }

    /** The ids of the tables whose files are no longer what the job has copied. One that is gone is no news. */
    static List<String> edited(Flow flow, PathResolver places, Path copies) throws IOException {
        List<String> edited = new ArrayList<>();
        for (String id : flow.tables()) {
            Optional<Path> named = flow.node(id)
                    .orElseThrow()
                    .settings()
                    .value("path")
                    .map(places::resolve)
                    .filter(path -> !Connectors.isServer(path))
                    .map(Path::of);
            if (named.filter(Files::isRegularFile).isPresent()) {
                Path copy = copyOf(copies, id, named.get());
                if (Files.exists(copy)
                        && (EncryptedCopy.isOne(copy)
                                ? EncryptedCopy.differs(copy, named.get())
                                : Files.mismatch(copy, named.get()) >= 0)) {
                    edited.add(id);
                }
            }
        }
        return edited;
    }

    /** Finds a repeated key or a bad row in a table's file now, since it would fail the job only once the old version is gone. */
    static void readThrough(Set<String> tables, boolean badRowsFail, CompiledFlow open, CheckedFile file) {
        for (String id : tables) {
            FlowNode node = open.flow().node(id).orElseThrow();
            PipelineStep step =
                    Objects.requireNonNull(open.rows().get(id)).part().step();
            Source table = step.source();
            if (table != null && node.settings().isFile()) {
                readThrough(table, badRowsFail, fault -> file.problems().add(Problem.Level.ERROR, node, "path", fault));
            }
        }
    }

    private static void readThrough(Source table, boolean badRowsFail, Consumer<String> faults) {
        RowWriter row = table.schema().newRow();
        try {
            table.open();
            for (boolean hasMore = true; hasMore; ) {
                try {
                    hasMore = table.next(row.clear());
                } catch (BadRowException bad) {
                    if (badRowsFail) {
                        throw bad;
                    }
                }
            }
        } catch (BadRowException | IOException e) {
            faults.accept(String.valueOf(e.getMessage()));
        }
    }

    /** The tables that their servers keep current, and that the next version takes as they are, whatever other tables it loads anew. */
    static List<String> stayingCurrent(Flow old, NodeMatch match) {
        Flow next = match.next().flow();
        return next.tables().stream()
                .filter(id -> next.node(id).orElseThrow().settings().can(Ability.LIVE)
                        && match.readsTheSame(id)
                        && isTreatedAlike(old, next, id::equals))
                .toList();
    }

    /** Whether some tables are read, worked on and looked up alike in two flows. */
    static boolean isTreatedAlike(Flow one, Flow other, Predicate<String> tables) {
        return treatmentIn(one, tables).equals(treatmentIn(other, tables));
    }

    private static String treatmentIn(Flow flow, Predicate<String> tables) {
        Set<String> ofTables = flow.tables().stream().filter(tables).collect(Collectors.toCollection(HashSet::new));
        List<FlowNode> nodes = new ArrayList<>();
        for (FlowNode node : flow.nodes()) {
            if (ofTables.contains(node.name()) || node.inputs().stream().anyMatch(ofTables::contains)) {
                nodes.add(node);
                if (ofTables.containsAll(node.inputs())) {
                    ofTables.add(node.name());
                }
            }
        }
        return new Flow("", nodes, NodeSettings.NONE).canonical();
    }

    /** The recorded tables that a graph lacks, and the steps that hold their rows. */
    static Set<String> gone(PipelineDescription recorded, PipelineGraph graph, Map<String, String> renames) {
        Set<String> names = graph.steps().stream().map(PipelineStep::name).collect(Collectors.toSet());
        Set<String> ofTables = recorded.inputs().stream()
                .filter(PipelineDescription.Input::wasLoaded)
                .map(PipelineDescription.Input::name)
                .collect(Collectors.toCollection(TreeSet::new));
        Set<String> gone = new TreeSet<>(ofTables);
        for (PipelineDescription.Step step : recorded.steps()) {
            if (step.upstream().stream().anyMatch(ofTables::contains)) {
                gone.add(step.name());
            }
            if (ofTables.containsAll(step.upstream())) {
                ofTables.add(step.name());
            }
        }
        gone.removeIf(name -> {
            String node = StepId.of(name).node();
            return names.contains(renames.getOrDefault(node, node) + name.substring(node.length()));
        });
        return gone;
    }

    private static Path copyOf(Path copies, String source, Path named) {
        return copies.resolve(UUID.nameUUIDFromBytes(source.getBytes(StandardCharsets.UTF_8))
                        .toString())
                .resolve(String.valueOf(named.getFileName()));
    }
}
