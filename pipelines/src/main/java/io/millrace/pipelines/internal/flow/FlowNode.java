package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One node of a {@link Flow}. Its expressions are SQL, each of them whole. Immutable. */
public final class FlowNode {
    /** The setting of a filter that has an error, and is kept for the sake of the nodes after it. */
    public static final String BROKEN = "broken";

    /** The setting of a source of change events that passes on no row for a delete. */
    public static final String SKIPS_DELETES = "skipsDeletes";

    /** The setting of a join that looks rows up only because its right side is a table, and so has not asked for a key's last row. */
    public static final String UNIQUE_KEYS = "uniqueKeys";

    /** The setting of a sink that names a field whose times it gets as milliseconds since 1970. */
    public static final String AS_EPOCH_MS = "asEpochMs";

    /** The setting of a sink that gets no row for a message with no value, which would be all NULL. */
    public static final String SKIPS_TOMBSTONES = "skipsTombstones";

    /** What a node does. */
    public enum Kind {
        SOURCE("source"),
        FILTER("filter"),
        PROJECT("project"),
        WINDOW("window"),
        AGGREGATE("aggregate"),
        JOIN("join"),
        MATCH("match"),
        SQL("sql"),
        GEOIP("geoIp"),
        VIEW("materializedView"),
        INSPECTOR("inspector"),
        SINK("sink"),
        /** Only pipes have this and the next. */
        HEAD("head"),
        ENRICH("enrich");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        /** Its name in a file. */
        public String label() {
            return label;
        }
    }

    private final SourcedText id;
    private final Kind kind;
    private final NodeSettings settings;
    private final List<String> inputs;
    private @Nullable SourcedText sql;

    /** The inputs are the ids of the nodes that it reads; of a join, the left and then the right. */
    public FlowNode(SourcedText id, Kind kind, NodeSettings settings, List<String> inputs) {
        this.id = id;
        this.kind = kind;
        this.settings = settings;
        this.inputs = inputs;
    }

    public SourcedText id() {
        return id;
    }

    public Kind kind() {
        return kind;
    }

    public NodeSettings settings() {
        return settings;
    }

    public List<String> inputs() {
        return inputs;
    }

    /** Its query or, where that depends on its inputs' fields, one that reads the same. It is kept, so that it is parsed once. */
    public SourcedText sql() {
        SourcedText written = sql;
        if (written == null) {
            written = NodeSql.of(this);
            sql = written;
        }
        return written;
    }

    public String name() {
        return id.value();
    }

    /** A setting that it can't do without. */
    SourcedText required(String setting) {
        return settings.text(setting)
                .orElseThrow(() -> new ValidationException(id, "this " + kind.label + " needs '" + setting + "'"));
    }
}
