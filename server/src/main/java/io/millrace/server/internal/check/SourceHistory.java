package io.millrace.server.internal.check;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.engine.tooling.StepId;
import io.millrace.row.Schema;
import io.millrace.server.internal.store.EncryptedCopy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What a pipeline's earlier runs have fixed about its sources. */
public interface SourceHistory {
    /** The history of a pipeline that has not run. */
    SourceHistory NONE = source -> Optional.empty();

    /** The schema that its journal has for a source. */
    Optional<Schema> schemaOf(String source);

    /** The schema that a table had when it was last loaded, even if it is now a new input. */
    default Optional<Schema> lastLoadOf(String table) {
        return recorded().stream()
                .flatMap(pipeline -> pipeline.inputs().stream())
                .filter(input ->
                        input.wasLoaded() && StepId.of(input.name()).node().equals(table))
                .map(PipelineDescription.Input::schema)
                .findFirst();
    }

    /** This history, in which only the sources that pass a test are held to their schemas. */
    default SourceHistory holding(Predicate<String> sources) {
        SourceHistory all = this;
        return new SourceHistory() {
            @Override
            public Optional<Schema> schemaOf(String source) {
                return all.schemaOf(source).filter(unused -> sources.test(source));
            }

            @Override
            public Optional<Schema> lastLoadOf(String table) {
                return all.lastLoadOf(table);
            }
        };
    }

    /** The pipeline as its journal last recorded it. */
    default Optional<PipelineDescription> recorded() {
        return Optional.empty();
    }

    /** Whether the pipeline has been applied as it is. */
    default boolean isApplied() {
        return false;
    }

    /** The journal's copies of the MaxMind files that the pipeline was applied with; none if it has yet to start with those. */
    default List<ReferenceFile> appliedFiles() {
        return List.of();
    }

    /** The file to read for a table's. A copy of a masked one is an {@link EncryptedCopy}. */
    default Path fileOfTable(String source, Path named, boolean isMasked) throws IOException {
        return named;
    }
}
