package io.millrace.query.internal.bind;

import io.millrace.operators.Window;
import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds functions by name, in any letter case. Immutable. */
public final class Functions {
    /** Functions of StreamSQL and standard SQL that Millrace lacks. They are not misspellings, and get no suggestion. */
    private static final String UNSUPPORTED = """
            median percentile var vars stddev stddevs collect deduplicate merge_agg nth_value
            lag latest had_changed changed_col changed_cols acc_sum acc_count acc_avg acc_min acc_max
            abs sign sqrt exp ln log log10 log2 power pow mod floor ceil ceiling round trunc rand
            sin cos tan asin acos atan atan2 sinh cosh tanh bitand bitor bitxor bitnot
            substring indexof length len concat upper lower trim ltrim rtrim startswith endswith replace split lpad rpad
            format regexp_matches regexp_substring regexp_replace
            cast hex2dec dec2hex chr url_encode url_decode encode decode md5 sha1 sha256 sha512
            now current_date current_time date_add date_sub date_diff date_format date_parse extract
            year month day hour minute second dayofweek dayofyear weekofyear unix_timestamp from_unixtime to_seconds convert_tz
            coalesce if_null null_if nullif greatest least case_when
            is_null is_not_null is_numeric is_string is_bool is_array is_object
            to_json from_json json_extract json_valid json_type json_length
            array_length array_contains array_remove array_position array_distinct array_union array_intersect array_except
            unnest expr expression
            """;

    private final Map<String, SqlFunction> byName = new LinkedHashMap<>();

    private Functions() {}

    public static Functions builtIn() {
        Functions functions = new Functions();
        for (AggregateFunction function : EnumSet.range(AggregateFunction.COUNT, AggregateFunction.LAST_VALUE)) {
            functions.byName.put(function.sqlName(), new AggregateCall(function));
        }
        functions.byName.put("window_start", new WindowBoundCall(Window.START));
        functions.byName.put("window_end", new WindowBoundCall(Window.END));
        return functions;
    }

    /** Whether a call names a kind of window, which only GROUP BY takes. */
    public static boolean isWindow(Expr.Call call) {
        return switch (call.name().lowerCase()) {
            case "tumblingwindow", "slidingwindow", "countingwindow", "sessionwindow" -> true;
            default -> false;
        };
    }

    /** Whether the call is an aggregate. It refuses an unknown function. */
    public boolean isAggregate(Expr.Call call) {
        return find(call).isAggregate();
    }

    boolean has(String name) {
        return byName.containsKey(name);
    }

    SqlFunction find(Expr.Call call) {
        Word name = call.name();
        SqlFunction function = byName.get(name.lowerCase());
        if (function != null) {
            return function;
        }
        if (isWindow(call)) {
            throw new Refusal(name.span(), name.text() + " is not a value: put it by itself in GROUP BY");
        }
        if (List.of(UNSUPPORTED.split("\\s+")).contains(name.lowerCase())) {
            throw Refusal.unsupported(
                    name.span(), "the function " + name.lowerCase(), "there are " + String.join(", ", byName.keySet()));
        }
        List<String> known = new ArrayList<>(byName.keySet());
        known.add("TumblingWindow");
        throw new Refusal(
                name.span(),
                "there is no function " + name.quoted() + ". " + Suggestions.hint(name.text(), known, "functions"));
    }
}
