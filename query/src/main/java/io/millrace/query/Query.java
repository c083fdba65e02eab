package io.millrace.query;

import io.millrace.engine.EventTime;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.plan.CheckedStatement;
import io.millrace.query.internal.plan.EngineSteps;
import io.millrace.query.internal.plan.QueryPlan;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.StatementParser;
import io.millrace.row.Schema;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A streaming SQL query, which adds its steps to any number of pipelines. Immutable; any thread may use it.
 *
 * <pre>{@code
 * Query.parse("SELECT symbol, max(price) AS high FROM trades"
 *                 + " GROUP BY symbol, TumblingWindow('1m') WITH (TIMESTAMP='ts')")
 *         .addTo(pipeline, schema)
 *         .to(sink);
 * }</pre>
 *
 * <p>A fault in the text throws {@link QueryException}, and leaves the pipeline as it was. Expressions are compiled when a
 * job starts.
 */
public final class Query {
    private final String sql;
    private final CheckedStatement statement;
    private final EngineSteps steps;

    private Query(String sql, CheckedStatement statement, EngineSteps steps) {
        this.sql = sql;
        this.statement = statement;
        this.steps = steps;
    }

    /** Checks the syntax, the names of functions, the window and the options. Fields and types wait for a schema. */
    public static Query parse(String sql) {
        return refusing(() -> new Query(
                sql, new CheckedStatement(StatementParser.parse(sql), BuiltIns.FUNCTIONS), EngineSteps.PLAIN));
    }

    /** The name after FROM. */
    public String inputName() {
        return statement.input().text();
    }

    /** The input fields that the query names, as it spells them, the time field among them. A star names none. */
    public Set<String> fieldNames() {
        return statement.fieldNames();
    }

    /** Adds an input called {@link #inputName}, which publishers feed and whose time WITH sets, and then the query's steps. */
    public RowStream addTo(Pipeline pipeline, Schema schema) {
        return refusing(() -> add(pipeline, schema, null));
    }

    /** Adds an input called {@link #inputName}, which is read from a source and whose time WITH sets, and then the query's steps. */
    public RowStream addTo(Pipeline pipeline, Source source) {
        return refusing(() -> add(pipeline, source.schema(), source));
    }

    /**
     * Adds the query's steps after a stream, whatever name FROM uses. The stream has its time already, so WITH is refused. A
     * query that changes nothing returns the stream itself.
     */
    public RowStream applyTo(RowStream input) {
        return refusing(() -> {
            statement.checkOverStream(EngineSteps.isTimed(input));
            return steps.append(sql, statement.plan(input.schema()), input);
        });
    }

    /** A copy that also sends its window's late rows to a sink, as they came in. With no window, the sink is never used. */
    public Query lateRowsTo(Sink sink) {
        return new Query(sql, statement, steps.withLateRows(Objects.requireNonNull(sink, "sink")));
    }

    /** A copy whose window shares its keys out among this many threads, as {@link KeyedStream#partitions} does. With no window, it changes nothing. */
    public Query partitions(int count) {
        return new Query(sql, statement, steps.withPartitions(count));
    }

    /** A copy whose first step is a {@link RowStream#rateLimit}. */
    public Query rateLimit(double rowsPerSecond) {
        return new Query(sql, statement, steps.withRate(rowsPerSecond));
    }

    /** The query's text. */
    @Override
    public String toString() {
        return sql;
    }

    private RowStream add(Pipeline pipeline, Schema schema, @Nullable Source source) {
        QueryPlan plan = statement.plan(schema);
        EventTime time = statement.eventTime(schema);
        return steps.append(sql, plan, input(pipeline, schema, source, time));
    }

    private RowStream input(Pipeline pipeline, Schema schema, @Nullable Source source, @Nullable EventTime time) {
        String name = inputName();
        try {
            if (source == null) {
                return time == null ? pipeline.input(name, schema) : pipeline.input(name, schema, time);
            }
            return time == null ? pipeline.input(name, source) : pipeline.input(name, source, time);
        } catch (InvalidPipelineException e) {
            throw new Refusal(statement.input().span(), "the input can't be added, since " + e.getMessage());
        }
    }

    private static <T> T refusing(Supplier<T> work) {
        try {
            return work.get();
        } catch (Refusal refusal) {
            Span where = refusal.where();
            throw new QueryException(
                    Objects.requireNonNull(refusal.getMessage()), where.line(), where.column(), where.excerpt());
        }
    }
}
