package io.millrace.query.internal.plan;

import io.millrace.operators.RowMapper;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.Window;
import io.millrace.operators.internal.window.Grouping;
import io.millrace.query.internal.codegen.Program;
import io.millrace.row.Schema;
import java.util.List;

/** The steps of a query, in order. They have passed every check, so adding them leaves no pipeline half built. */
public record QueryPlan(List<Step> steps) {
    /** One operator. */
    public sealed interface Step {}

    /** WHERE or HAVING, whose step is named after {@code kind}. */
    public record Filter(String kind, String sql, Program<RowPredicate> predicate) implements Step {}

    /** A window with its keys and aggregates. */
    public record Aggregate(Window window, Grouping grouping) implements Step {}

    /** The select list. */
    public record Select(String sql, Schema output, Program<RowMapper> mapper) implements Step {}
}
