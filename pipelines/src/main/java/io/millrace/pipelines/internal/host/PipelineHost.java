package io.millrace.pipelines.internal.host;

import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowEndpoints.Opening;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.row.MaskKey;
import io.millrace.row.diagnostic.Wording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What differs between the programs that assemble a pipeline. The thread that assembles it makes the calls, but for {@link #warn}. */
public interface PipelineHost {
    PathResolver places();

    /** Opens one of a flow's sources, or refuses it. */
    Source source(Opening opening, Flow flow) throws IOException;

    /** The sink for the rows of a node that names no target. */
    Sink results(String id, boolean isPlainText);

    /** Whether the pipeline that a journal would record as these queries has run before, and so must be able to start again. */
    boolean goesOnWith(List<String> queries);

    /** Refuses a sink's target that this host doesn't allow. */
    void checkTarget(NodeSettings settings) throws IOException;

    /** How messages name settings for this host's users. */
    Wording wording();

    /** Shows the user a warning. Any thread may call it. */
    void warn(String message);

    /** An input of a {@linkplain Flow#IS_PLAIN_QUERY plain query}. A host that feeds the input itself gives only its schema. */
    default InputBinding input(Opening opening, Flow flow) throws IOException {
        Source source = source(opening, flow);
        return new InputBinding(source.schema(), source, null, opening.isTable());
    }

    /** False for a host whose sinks are only checked, and get no rows. */
    default boolean writesSinks() {
        return true;
    }

    /** Whether the text that the user wrote is kept, so that it may hold no masked field's value. */
    default boolean storesText() {
        return false;
    }

    default boolean guardsFormulas() {
        return true;
    }

    /** The key for masked fields, where it is not the environment's. */
    default Optional<MaskKey> maskKey() {
        return Optional.empty();
    }

    default QueryTuning tuning() {
        return QueryTuning.PLAIN;
    }

    /** The MaxMind files of a pipeline that names these, or none. It refuses those that this host doesn't allow. */
    default GeoIpFiles geoIpFiles(List<Path> named) throws IOException {
        return GeoIpFiles.of(
                tuning().geoIp().paths().isEmpty() ? named : tuning().geoIp().paths());
    }

    /** The files beside the sources' that no output may overwrite. */
    default List<Path> filesInUse() {
        return List.of();
    }

    /** How this host's users ask for dead letters. */
    default String deadLetterOption() {
        return "a deadLetter";
    }

    /** For a host with a journal, which can't take an appended file back to a checkpoint. The subject is what the host calls a job. */
    static void refuseAppending(NodeSettings settings, String subject) {
        if (settings.isFile() && settings.flag("append")) {
            throw new UsageException(subject + " writes its file exactly once, and so from its start: write > for >>");
        }
    }
}
