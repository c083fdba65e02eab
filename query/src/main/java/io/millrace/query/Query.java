package io.millrace.query;

import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.plan.ScriptPlanner;
import io.millrace.query.internal.script.CheckedScript;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.script.QueryTuning;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A streaming SQL query, which runs by itself or adds its steps to any number of pipelines. Immutable; any thread may
 * use it.
 *
 * <pre>{@code
 * Query.parse("SELECT symbol, max(price) AS high FROM trades"
 *         + " GROUP BY symbol, TumblingWindow('1m') WITH (TIMESTAMP='ts')")
 *     .addTo(pipeline, schema)
 *     .to(sink);
 * }</pre>
 *
 * <p>An error in the text throws {@link QueryException}, and leaves the pipeline as it was. Expressions are compiled when a job starts.
 */
public final class Query {
    private final CheckedScript script;
    private final QueryTuning tuning;
    private final @Nullable MaskKey maskKey;

    private Query(CheckedScript script, QueryTuning tuning, @Nullable MaskKey maskKey) {
        this.maskKey = maskKey;
        this.script = script;
        this.tuning = tuning;
    }

    /**
     * Checks the syntax, the names of functions, the windows and the options. Fields and types are checked later,
     * against a schema.
     */
    public static Query parse(String sql) {
        return parse(sql, SqlFunctions.builtIn());
    }

    /** Like {@link #parse(String)}, for a query that may call a program's own functions. */
    public static Query parse(String sql, SqlFunctions functions) {
        return refusing(() -> new Query(new CheckedScript(sql, functions.registry()), QueryTuning.PLAIN, null));
    }

    /** The names of the inputs that it reads, beginning with that of its first FROM. */
    public List<String> inputNames() {
        return script.reads().stream().map(InputDeclaration::name).toList();
    }

    /** The names after INSERT INTO, each once. A bare SELECT has one output, whose name is empty. */
    public List<String> outputNames() {
        return script.outputNames();
    }

    /**
     * Runs the query by itself, on objects whose types come from CREATE STREAM, or else from each input's first row.
     */
    public QueryRun start() {
        return start(Inputs.none());
    }

    /**
     * Like {@link #start()}, with some inputs described. Only a table may have a source, and no input may be a
     * pipeline's stream.
     */
    public QueryRun start(Inputs inputs) {
        return new QueryRun(this, inputs);
    }

    /** Adds its first input, which publishers feed and whose time WITH sets, and then its steps. */
    public RowStream addTo(Pipeline pipeline, Schema schema) {
        return addTo(pipeline, Inputs.none().stream(firstName(), schema));
    }

    /** Adds its first input, which is read from a source and whose time WITH sets, and then its steps. */
    public RowStream addTo(Pipeline pipeline, Source source) {
        return addTo(pipeline, Inputs.none().stream(firstName(), source));
    }

    /**
     * Adds each input that is not already a stream of the pipeline, and then the query's steps. An input whose columns
     * CREATE lists may be left out of {@code inputs}.
     */
    public RowStream addTo(Pipeline pipeline, Inputs inputs) {
        giveKeyTo(pipeline.graph());
        return refusing(() -> ScriptPlanner.plan(script, tuning, pipeline, inputs.feeds(script.reads())));
    }

    /** Like {@link #addTo(Pipeline, Inputs)}, for any number of outputs. It gives their streams by their {@link #outputNames}, in that order. */
    public Map<String, RowStream> addAllTo(Pipeline pipeline, Inputs inputs) {
        giveKeyTo(pipeline.graph());
        return refusing(() -> ScriptPlanner.planAll(script, tuning, pipeline, inputs.feeds(script.reads())));
    }

    /**
     * Adds its steps after a stream, whatever name FROM uses. The stream has its time already, so options that set one are refused.
     * A query that changes nothing returns the stream itself.
     */
    public RowStream applyTo(RowStream input) {
        giveKeyTo(GraphStream.of(input).graph());
        return refusing(() -> {
            for (InputDeclaration other :
                    script.reads().subList(1, script.reads().size())) {
                throw new ValidationException(
                        other.span(),
                        Span.quote(other.name()) + " is a second input: give each one in addTo(pipeline, inputs)");
            }
            return ScriptPlanner.plan(
                    script,
                    tuning,
                    null,
                    Inputs.none().stream(firstName(), input).feeds(script.reads()));
        });
    }

    /**
     * A copy that also sends late rows to a sink, as they came in. If rows can be late at several steps, the sink gets
     * the columns of all of them, after {@code late_input}, which names the input. If no row can be late, the sink is
     * never used.
     */
    public Query lateRowsTo(Sink sink) {
        return new Query(script, tuning.withLateRows(Objects.requireNonNull(sink, "sink")), maskKey);
    }

    /**
     * A copy whose keyed steps each partition their keys among this many threads, as {@link KeyedStream#partitions}
     * does.
     */
    public Query partitions(int count) {
        return new Query(script, tuning.withPartitions(count), maskKey);
    }

    /** A copy with a {@link RowStream#rateLimit} after each input that is not a table. */
    public Query rateLimit(double rowsPerSecond) {
        return new Query(script, tuning.withRate(rowsPerSecond), maskKey);
    }

    /**
     * A copy whose {@code geoip} looks each value up in the first of these MaxMind files that has it. They are read as the query is first added to a pipeline,
     * and a journal keeps copies. It needs {@code com.maxmind.db:maxmind-db} on the class path.
     */
    public Query geoIp(Path... files) {
        return new Query(script, tuning.withGeoIp(GeoIpFiles.of(List.of(files))), maskKey);
    }

    /** A copy that gives its pipeline this key, as {@link Pipeline#maskKey} does. So one that runs by itself can have masked fields. */
    public Query maskKey(MaskKey key) {
        return new Query(script, tuning, Objects.requireNonNull(key, "key"));
    }

    /** The query's text, as it was given. */
    @Override
    public String toString() {
        return script.sql();
    }

    boolean waitsForEveryStream() {
        return script.waitsForEveryStream();
    }

    List<InputDeclaration> reads() {
        return script.reads();
    }

    private void giveKeyTo(PipelineGraph graph) {
        if (maskKey != null) {
            ((Graph) graph).maskKey().set(maskKey);
        }
    }

    private String firstName() {
        return script.reads().get(0).name();
    }

    private static <T> T refusing(Supplier<T> work) {
        try {
            return work.get();
        } catch (ValidationException refusal) {
            throw new QueryException(refusal.diagnostic());
        }
    }
}
