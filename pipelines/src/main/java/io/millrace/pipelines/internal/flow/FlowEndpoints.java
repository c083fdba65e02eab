package io.millrace.pipelines.internal.flow;

import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.query.internal.script.FieldsInUse;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens a flow's sources, and makes its sinks. Each method throws {@link IllegalArgumentException}, worded for users, for a bad setting. */
public interface FlowEndpoints {
    /**
     * A source, and what the flow reads of it.
     *
     * @param paths each a field's name, and then the keys that lead into it
     * @param read all that the flow may read, where the paths have only what it surely names
     * @param declared the types that the flow itself gives some fields
     */
    record Opening(
            String id,
            NodeSettings settings,
            List<List<String>> paths,
            FieldsInUse read,
            Optional<List<String>> timePath,
            boolean timeHasUnit,
            ZoneId zone,
            Optional<Schema> declared,
            boolean isTable,
            Consumer<Diagnostic> warnings) {
        public Opening with(NodeSettings others) {
            return new Opening(id, others, paths, read, timePath, timeHasUnit, zone, declared, isTable, warnings);
        }
    }

    Source source(Opening opening) throws IOException;

    /** Whether the flow that a journal would record as these queries has been started before, and so has to start again. */
    boolean goesOnWith(List<String> queries);

    /** Refuses a sink's target that is wrong whatever its rows. It is called once for each sink, also for one that gets no {@link #sink}. */
    void claim(String id, NodeSettings settings) throws IOException;

    /** It opens nothing yet. Settings that name no target are for rows that leave the flow with no sink. */
    Sink sink(String id, NodeSettings settings, Schema schema) throws IOException;

    /** Whether the text that the user wrote is kept, so that it may hold no masked field's value. */
    default boolean storesText() {
        return false;
    }
}
