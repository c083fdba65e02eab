package io.millrace.query.internal.plan;

import io.millrace.engine.EventTime;
import io.millrace.query.internal.bind.Functions;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Statement;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.Schema;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement that has passed every check that needs no schema. Immutable. */
public final class CheckedStatement {
    private final Statement statement;
    private final Functions functions;
    private final Set<String> fieldNames;
    private final @Nullable WindowClause window;
    private final @Nullable TimeOptions time;

    public CheckedStatement(Statement statement, Functions functions) {
        this.statement = statement;
        this.functions = functions;
        Set<String> mentioned = Mentions.fields(statement, functions);
        if (statement.input().text().isBlank()) {
            throw new Refusal(statement.input().span(), "the input's name is blank: give it one");
        }
        this.window = statement.groupBy().isEmpty() ? null : WindowClause.of(statement.groupBy());
        if (window == null && statement.having() != null) {
            throw Refusal.unsupported(
                    statement.having().span(),
                    "HAVING with no window",
                    "use WHERE, or add GROUP BY TumblingWindow('1m')");
        }
        this.time = statement.options().isEmpty() ? null : TimeOptions.of(statement.options());
        if (time != null) {
            mentioned.add(time.field().text());
        }
        this.fieldNames = Collections.unmodifiableSet(mentioned);
    }

    public Word input() {
        return statement.input();
    }

    public Set<String> fieldNames() {
        return fieldNames;
    }

    /** The time of an input that the query declares itself; null if it needs and names none. */
    public @Nullable EventTime eventTime(Schema input) {
        if (time == null && window != null) {
            throw Refusal.unsupported(
                    window.span(),
                    "a window in processing time",
                    "name the field that holds each row's time, as in WITH (TIMESTAMP='ts')");
        }
        return time == null ? null : time.eventTime(input);
    }

    /** Checks that the query can read a stream whose time is settled already. */
    public void checkOverStream(boolean timed) {
        if (time != null) {
            throw new Refusal(
                    time.span(),
                    "WITH can't set the time of a stream that exists already: remove it, and give the stream's input an EventTime");
        }
        if (window != null && !timed) {
            throw Refusal.unsupported(
                    window.span(), "a window in processing time", "give the stream's input an EventTime");
        }
    }

    /** The steps that run the query over rows of this schema. */
    public QueryPlan plan(Schema input) {
        return new QueryPlanner(statement, window, functions, input).plan();
    }
}
