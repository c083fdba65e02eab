package io.millrace.query.internal.function;

import io.millrace.operators.internal.accumulator.Covariance;
import io.millrace.operators.internal.aggregate.AggregateFunction;
import io.millrace.operators.internal.aggregate.Computations;
import io.millrace.query.internal.bind.AggregateRecipe;
import io.millrace.query.internal.bind.Arithmetic;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionDefinition.Group;
import io.millrace.query.internal.bind.Operand;
import io.millrace.query.internal.bind.Operation;
import io.millrace.query.internal.bind.SqlFunction;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.bind.Terms;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.FieldType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The aggregates. Each works over a window, over all rows so far, and over a frame. */
final class AggregateFunctions {
    private static final Map<AggregateFunction, AggregateFunction> OF_DISTINCT = Map.of(
            AggregateFunction.SUM,
            AggregateFunction.SUM_DISTINCT,
            AggregateFunction.AVG,
            AggregateFunction.AVG_DISTINCT);

    private AggregateFunctions() {}

    static List<FunctionDefinition> all() {
        return Stream.of(totals(), pairs(), values()).flatMap(List::stream).toList();
    }

    private static List<FunctionDefinition> totals() {
        return List.of(
                define(
                        "count([x])",
                        "The number of values that are not NULL. count(*) counts rows, and count(DISTINCT x) distinct values.",
                        AggregateFunctions::count),
                define(
                        "count_if(condition)",
                        "The number of rows that meet the condition.",
                        call -> counted(call, List.of(call.condition(0)))),
                plain(
                        "sum(x)",
                        "The sum, in the type of x; a DECIMAL has 38 digits. It takes DISTINCT.",
                        AggregateFunction.SUM),
                plain("avg(x)", "The mean, as a DOUBLE. It takes DISTINCT.", AggregateFunction.AVG)
                        .alsoNamed("mean"),
                define(
                        "min(x)",
                        "The least number, TIMESTAMP or text. Of STRING or JSON it is JSON: a number if all of the values hold one, and else the least text by code points.",
                        call -> extreme(call, AggregateFunction.MIN)),
                define("max(x)", "As min, the greatest.", call -> extreme(call, AggregateFunction.MAX)),
                define(
                                "min_by(x, by)",
                                "x in the row that is least by another value, ordered as in min. Ties go to the earliest row, and a row with either NULL is skipped.",
                                call -> extremeBy(call, false))
                        .alsoNamed("arg_min", "argmin"),
                define("max_by(x, by)", "As min_by, in the row that is greatest.", call -> extremeBy(call, true))
                        .alsoNamed("arg_max", "argmax"),
                plain("var(x)", "The variance of a population.", AggregateFunction.VAR_POP)
                        .alsoNamed("var_pop"),
                plain("vars(x)", "The variance of a sample; NULL for one value.", AggregateFunction.VAR_SAMP)
                        .alsoNamed("var_samp", "variance"),
                plain(
                                "stddev(x)",
                                "The standard deviation of a sample; NULL for one value.",
                                AggregateFunction.STDDEV_SAMP)
                        .alsoNamed("stddevs", "stddev_samp"),
                plain("stddev_pop(x)", "The standard deviation of a population.", AggregateFunction.STDDEV_POP),
                plain(
                        "median(x)",
                        "The middle value, or the mean of the middle two, as a DOUBLE.",
                        AggregateFunction.MEDIAN),
                percentile(
                        "percentile(x, p)",
                        "Of n sorted values, the one at floor(p * (n - 1)), counted from 0. p is from 0 to 1.",
                        Computations.Method.LOWER),
                percentile(
                                "percentile_cont(x, p)",
                                "The percentile between its two neighbours, as a DOUBLE.",
                                Computations.Method.INTERPOLATED)
                        .alsoNamed("quantile_cont"),
                percentile(
                                "percentile_disc(x, p)",
                                "The least value that a share p of the values are at or below.",
                                Computations.Method.NEAREST_RANK)
                        .alsoNamed("quantile_disc"),
                percentile(
                                "approx_percentile(x, p)",
                                "A DOUBLE within 0.8% of percentile_disc, in bounded memory.",
                                Computations.Method.APPROXIMATE)
                        .alsoNamed("approx_quantile"),
                define(
                        "bool_and(condition)",
                        "Whether every value is TRUE.",
                        call -> logic(call, AggregateFunction.MIN)),
                define("bool_or(condition)", "Whether any value is TRUE.", call -> logic(call, AggregateFunction.MAX)));
    }

    private static List<FunctionDefinition> pairs() {
        return List.of(
                paired(
                                Covariance.Statistic.COVAR_POP,
                                "The covariance of a population. This and the next four skip a row with either NULL.")
                        .alsoNamed("covar"),
                paired(Covariance.Statistic.COVAR_SAMP, "The covariance of a sample; NULL for one pair."),
                paired(Covariance.Statistic.CORR, "Pearson's correlation, from -1 to 1; NULL if y or x never varies."),
                paired(
                        Covariance.Statistic.REGR_SLOPE,
                        "The slope of the least-squares line of y over x; NULL if x never varies."),
                paired(
                        Covariance.Statistic.REGR_INTERCEPT,
                        "The y of that line where x is 0; NULL if x never varies."));
    }

    private static List<FunctionDefinition> values() {
        return List.of(
                define(
                                "first_value(x)",
                                "The value, NULL included, of the earliest row by event time; ties go by arrival.",
                                call -> firstOrLast(call, AggregateFunction.FIRST_VALUE))
                        .alsoNamed("first"),
                define(
                                "last_value(x)",
                                "As first_value, for the latest row. Both take IGNORE NULLS.",
                                call -> firstOrLast(call, AggregateFunction.LAST_VALUE))
                        .alsoNamed("last"),
                define(
                        "nth_value(x, n)",
                        "The n-th value that is not NULL, by event time. n is from 1 to 1,000.",
                        call -> skippingNulls(
                                call,
                                new AggregateRecipe.Nth(size(call, 1)),
                                call.value(0).type(),
                                call.value(0))),
                define(
                                "collect(x)",
                                "The values by event time, as a JSON array. With DISTINCT, it is deduplicate.",
                                AggregateFunctions::list)
                        .alsoNamed("array_agg", "list"),
                define(
                        "deduplicate(x[, TRUE])",
                        "The distinct values by event time, as a JSON array.",
                        AggregateFunctions::distinctValues),
                define(
                                "merge_agg(x[, separator])",
                                "The values by event time as one text, with commas or the separator between.",
                                AggregateFunctions::joined)
                        .alsoNamed("string_agg", "listagg"),
                define(
                        "top_n(x, n[, by])",
                        "Up to 1,000 of the greatest values, or the values of the rows that are greatest by another, as a JSON array.",
                        AggregateFunctions::top));
    }

    static Term rowNumber(FunctionCall call) {
        OverPartition partition = OverPartition.of(call);
        List<Term> values = Stream.ofNullable(partition.when())
                .map(when -> call.terms().onlyIf(when, when, call.span()))
                .toList();
        Operation.Over over = new Operation.Over(
                new AggregateRecipe.Plain(AggregateFunction.COUNT),
                values,
                partition.keys(),
                null,
                partition.isByTime(),
                null);
        return call.terms().of(over, FieldType.BIGINT, call.span(), partition.reads(values));
    }

    /** The term of an aggregate that gets each row's FILTER condition as its last argument, and applies it itself. */
    static Term conditional(FunctionCall call, AggregateRecipe recipe, FieldType type, List<Term> values) {
        refuseDistinct(call);
        OverPartition partition = OverPartition.of(call);
        List<Term> all = new ArrayList<>(values);
        all.add(call.terms().all(conditions(call, partition), call.span()));
        return term(call, partition, recipe, type, all);
    }

    private static FunctionDefinition define(String usage, String description, SqlFunction function) {
        return Group.AGGREGATE.define(usage, description, function);
    }

    private static FunctionDefinition plain(String usage, String description, AggregateFunction function) {
        return define(usage, description, call -> {
            Term value = numeric(call, 0, function::resultType);
            FieldType type = function.resultType(value.type());
            AggregateFunction ofDistinct = OF_DISTINCT.get(function);
            AggregateRecipe recipe = ofDistinct != null && Arithmetic.isRoundedDecimal(value)
                    ? new AggregateRecipe.DecimalSum(function == AggregateFunction.AVG)
                    : new AggregateRecipe.Plain(function);
            return ofDistinct != null && call.syntax().modifiers().distinct()
                    ? filtered(call, new AggregateRecipe.Plain(ofDistinct), type, List.of(value))
                    : skippingNulls(call, recipe, type, value);
        });
    }

    private static FunctionDefinition paired(Covariance.Statistic statistic, String description) {
        return define(statistic.sqlName() + "(y, x)", description, call -> {
            refuseDistinct(call);
            return filtered(
                    call,
                    new AggregateRecipe.Paired(statistic),
                    FieldType.DOUBLE,
                    List.of(call.number(0), call.number(1)));
        });
    }

    private static Term extreme(FunctionCall call, AggregateFunction function) {
        Term value = ranked(call, 0, numeric(call, 0, function::resultType));
        Term result = value.isText() && !call.terms().hasDoubleExtremes()
                ? filtered(
                        call,
                        new AggregateRecipe.TextMinMax(function == AggregateFunction.MAX),
                        FieldType.JSON,
                        List.of(value))
                : filtered(
                        call, new AggregateRecipe.Plain(function), function.resultType(value.type()), List.of(value));
        return call.terms().sameKind(result, value);
    }

    private static Term extremeBy(FunctionCall call, boolean greatest) {
        Term value = call.value(0);
        refuseDistinct(call);
        return call.terms()
                .sameKind(
                        filtered(
                                call,
                                new AggregateRecipe.MinMaxBy(greatest),
                                value.type(),
                                List.of(value, ranked(call, 1, call.value(1)))),
                        value);
    }

    /** The stream's time goes by the instant, in whatever zone or format its text is. */
    private static Term ranked(FunctionCall call, int index, Term given) {
        Terms.refuseTokens(given, call.name(), call.operand(index).span());
        return call.terms().isTimeText(given) ? call.time(index) : given;
    }

    private static FunctionDefinition percentile(String usage, String description, Computations.Method method) {
        boolean picksOne = method == Computations.Method.LOWER || method == Computations.Method.NEAREST_RANK;
        return define(usage, description, call -> {
            UnaryOperator<FieldType> asNumber = type -> AggregateFunction.numberType(call.name(), type, picksOne);
            Term value = numeric(call, 0, asNumber);
            double fraction =
                    call.literal(1, Number.class, "a fraction such as 0.95").doubleValue();
            if (fraction < 0 || fraction > 1) {
                throw call.refusal(
                        1,
                        "needs a fraction from 0 to 1, such as 0.95, but got "
                                + call.operand(1).span().brief());
            }
            return skippingNulls(
                    call,
                    new AggregateRecipe.Percentile(method, fraction),
                    picksOne ? asNumber.apply(value.type()) : FieldType.DOUBLE,
                    value);
        });
    }

    /** A numeric argument whose type passes the check. Text is left for the operator to parse. */
    private static Term numeric(FunctionCall call, int index, UnaryOperator<FieldType> check) {
        Operand operand = call.operand(index);
        try {
            Objects.requireNonNull(check.apply(operand.term().type()));
        } catch (IllegalArgumentException e) {
            throw new ValidationException(operand.span(), operand.described() + ", and " + e.getMessage());
        }
        return operand.term().constant() instanceof String ? call.number(index) : operand.term();
    }

    private static Term count(FunctionCall call) {
        boolean star = call.count() == 0 || call.syntax().arguments().get(0) instanceof Expr.Star;
        if (call.syntax().modifiers().distinct()) {
            return filtered(
                    call,
                    new AggregateRecipe.Plain(AggregateFunction.COUNT_DISTINCT),
                    FieldType.BIGINT,
                    List.of(call.terms().asKey(call.value(0))));
        }
        return star || call.value(0).constant() != null
                ? counted(call, List.of())
                : filtered(
                        call,
                        new AggregateRecipe.Plain(AggregateFunction.COUNT),
                        FieldType.BIGINT,
                        List.of(call.value(0)));
    }

    private static Term counted(FunctionCall call, List<Term> own) {
        refuseDistinct(call);
        Terms terms = call.terms();
        OverPartition partition = OverPartition.of(call);
        List<Term> conditions = Stream.concat(conditions(call, partition).stream(), own.stream())
                .toList();
        List<Term> values = conditions.isEmpty()
                ? List.of()
                : List.of(
                        terms.onlyIf(terms.all(conditions, call.span()), terms.truth(true, call.span()), call.span()));
        return term(call, partition, new AggregateRecipe.Plain(AggregateFunction.COUNT), FieldType.BIGINT, values);
    }

    private static Term logic(FunctionCall call, AggregateFunction function) {
        Term bit = call.formula("(long) Boolean.compare($0, false)", FieldType.BIGINT, call.condition(0));
        return call.formula(
                "$0 != 0L",
                FieldType.BOOLEAN,
                filtered(call, new AggregateRecipe.Plain(function), FieldType.BIGINT, List.of(bit)));
    }

    private static Term firstOrLast(FunctionCall call, AggregateFunction function) {
        refuseDistinct(call);
        Term value = call.value(0);
        OverPartition partition = OverPartition.of(call);
        List<Term> conditions = conditions(call, partition);
        if (Boolean.TRUE.equals(call.syntax().modifiers().ignoresNulls())) {
            conditions.add(call.terms().isPresent(value, call.span()));
        }
        if (conditions.isEmpty()) {
            return call.terms()
                    .sameKind(
                            term(call, partition, new AggregateRecipe.Plain(function), value.type(), List.of(value)),
                            value);
        }
        Term counts = call.terms().all(conditions, call.span());
        return call.terms()
                .sameKind(
                        term(
                                call,
                                partition,
                                new AggregateRecipe.FirstLastWhere(function),
                                value.type(),
                                List.of(call.terms().onlyIf(counts, value, call.span()), counts)),
                        value);
    }

    private static Term list(FunctionCall call) {
        return call.syntax().modifiers().distinct()
                ? distinctValues(call)
                : filtered(
                        call,
                        new AggregateRecipe.Plain(AggregateFunction.COLLECT),
                        listType(call),
                        List.of(call.value(0)));
    }

    private static Term distinctValues(FunctionCall call) {
        if (call.name().equals("deduplicate") && call.count() > 1 && !call.literal(1, Boolean.class, "TRUE")) {
            throw call.refusal(1, "gives all the different values: leave FALSE out");
        }
        return filtered(
                call,
                new AggregateRecipe.DistinctValues(),
                listType(call),
                List.of(call.conversions().toElement(call.terms().asKey(call.value(0)), call.span())));
    }

    private static Term joined(FunctionCall call) {
        String separator = call.count() > 1 ? call.literal(1, String.class, "a separator in quotes") : ",";
        return ArrayFunctions.joined(
                call.terms(), list(call), call.terms().constant(separator, FieldType.STRING, call.span()), call.span());
    }

    private static Term top(FunctionCall call) {
        refuseDistinct(call);
        Term rank =
                numeric(call, call.count() > 2 ? 2 : 0, type -> AggregateFunction.numberType(call.name(), type, true));
        return filtered(call, new AggregateRecipe.Top(size(call, 1)), listType(call), List.of(call.value(0), rank));
    }

    private static FieldType listType(FunctionCall call) {
        return AggregateFunction.COLLECT.resultType(call.value(0).type());
    }

    private static int size(FunctionCall call, int index) {
        return call.literalBetween(index, 1, Computations.Top.MAX_COUNT);
    }

    private static Term skippingNulls(FunctionCall call, AggregateRecipe recipe, FieldType type, Term value) {
        refuseDistinct(call);
        return filtered(call, recipe, type, List.of(value));
    }

    /** Applies FILTER to an aggregate that skips NULLs, by giving it NULLs for the rows that don't count. */
    private static Term filtered(FunctionCall call, AggregateRecipe recipe, FieldType type, List<Term> values) {
        OverPartition partition = OverPartition.of(call);
        List<Term> conditions = conditions(call, partition);
        Term counts = call.terms().all(conditions, call.span());
        return term(
                call,
                partition,
                recipe,
                type,
                values.stream()
                        .map(value ->
                                conditions.isEmpty() ? value : call.terms().onlyIf(counts, value, call.span()))
                        .toList());
    }

    private static Term term(
            FunctionCall call, OverPartition partition, AggregateRecipe recipe, FieldType type, List<Term> values) {
        if (partition.missesTies()) {
            partition.checks().forEach(call.terms()::noteMissedTies);
        }
        return call.syntax().modifiers().over() == null
                ? call.terms().of(new Operation.Aggregation(recipe), type, call.span(), values)
                : call.terms()
                        .of(
                                new Operation.Over(
                                        recipe,
                                        values,
                                        partition.keys(),
                                        partition.span(),
                                        partition.isByTime(),
                                        partition.peerKeys()),
                                type,
                                call.span(),
                                partition.reads(values));
    }

    private static List<Term> conditions(FunctionCall call, OverPartition partition) {
        List<Term> conditions =
                new ArrayList<>(Stream.ofNullable(partition.when()).toList());
        Expr filter = call.syntax().modifiers().filter();
        if (filter != null) {
            conditions.add(call.binder().condition(filter, "FILTER"));
        }
        return conditions;
    }

    private static void refuseDistinct(FunctionCall call) {
        if (call.syntax().modifiers().distinct()) {
            throw ValidationException.unsupported(
                    call.span(), "DISTINCT in " + call.name(), "group by the value too in a subquery");
        }
    }
}
