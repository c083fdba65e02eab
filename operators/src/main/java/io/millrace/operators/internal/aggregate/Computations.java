package io.millrace.operators.internal.aggregate;

import io.millrace.operators.internal.accumulator.Accumulator;
import io.millrace.operators.internal.accumulator.Count;
import io.millrace.operators.internal.accumulator.Covariance;
import io.millrace.operators.internal.accumulator.DistinctCount;
import io.millrace.operators.internal.accumulator.DoubleSum;
import io.millrace.operators.internal.accumulator.FilteredAccumulator;
import io.millrace.operators.internal.accumulator.FirstLastSlot;
import io.millrace.operators.internal.accumulator.LongSum;
import io.millrace.operators.internal.accumulator.MinMax;
import io.millrace.operators.internal.accumulator.NumberReader;
import io.millrace.operators.internal.accumulator.PresenceFlag;
import io.millrace.operators.internal.accumulator.TextArgument;
import io.millrace.operators.internal.accumulator.TextPair;
import io.millrace.operators.internal.accumulator.Variance;
import io.millrace.operators.internal.accumulator.WideSum;
import io.millrace.operators.internal.extreme.ExtremeBy;
import io.millrace.operators.internal.extreme.ExtremeByText;
import io.millrace.operators.internal.extreme.JsonMinMax;
import io.millrace.operators.internal.sum.DistinctSum;
import io.millrace.operators.internal.sum.TextSum;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.Function;

/** The built-in aggregates. */
public final class Computations {
    private Computations() {}

    public static boolean isSum(Computation computation) {
        return computation instanceof Simple simple && simple.function() == AggregateFunction.SUM;
    }

    /** Feeds an accumulator from the field itself or, if that is text, from the number parsed from it. */
    private static Accumulator overNumbers(Computation.Site site, String field, Function<Column, Accumulator> maker) {
        Column column = site.column(field);
        return AggregateFunction.isText(column.type())
                ? new TextArgument(column, site.name(), maker)
                : maker.apply(column);
    }

    record CountAll() implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.int64(name);
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of();
        }

        @Override
        public boolean isCount() {
            return true;
        }

        @Override
        public boolean followsOrder() {
            return false;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new Count(null);
        }

        @Override
        public String toString() {
            return "count(*)";
        }
    }

    record Simple(AggregateFunction function, String field) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.field(name, function.resultType(input.field(field).type()));
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public boolean counts(Row row) {
            return function == AggregateFunction.FIRST_VALUE
                    || function == AggregateFunction.LAST_VALUE
                    || Computation.super.counts(row);
        }

        @Override
        public Footprint footprint() {
            return switch (function) {
                case COUNT_DISTINCT, SUM_DISTINCT, AVG_DISTINCT, MEDIAN -> Footprint.BAG;
                case COLLECT -> Footprint.LIST;
                default -> Footprint.BOUNDED;
            };
        }

        @Override
        public int places() {
            return function == AggregateFunction.SUM_DISTINCT || function == AggregateFunction.AVG_DISTINCT ? 2 : 1;
        }

        @Override
        public boolean isCount() {
            return function == AggregateFunction.COUNT || function == AggregateFunction.COUNT_DISTINCT;
        }

        @Override
        public boolean followsOrder() {
            return !function.wantsNumber() && !isCount();
        }

        @Override
        public Accumulator accumulator(Site site) {
            boolean isTotal = function == AggregateFunction.SUM || function == AggregateFunction.AVG;
            if (isTotal && readsText(site)) {
                return new TextSum(site.store(), site.column(field), site.name(), function == AggregateFunction.AVG);
            }
            return function.wantsNumber()
                    ? overNumbers(site, field, number -> over(site, number))
                    : over(site, site.column(field));
        }

        @Override
        public String toString() {
            return function.sqlName() + "(" + field + ")";
        }

        private boolean readsText(Site site) {
            return AggregateFunction.isText(site.column(field).type());
        }

        private Accumulator over(Site site, Column column) {
            return switch (function) {
                case COUNT -> new Count(column);
                case SUM ->
                    column.is(FieldType.Kind.BIGINT) && site.storage() != Storage.PARTIAL
                            ? new LongSum(column, PresenceFlag.OWN)
                            : sum(column, false);
                case AVG -> sum(column, true);
                case MIN -> new MinMax(column, false, PresenceFlag.OWN);
                case MAX -> new MinMax(column, true, PresenceFlag.OWN);
                case FIRST_VALUE -> FirstLastSlot.of(site.store(), column, false);
                case LAST_VALUE -> FirstLastSlot.of(site.store(), column, true);
                case COUNT_DISTINCT -> new DistinctCount(site.store(), column);
                case SUM_DISTINCT -> new DistinctSum(site.store(), column, false, readsText(site));
                case AVG_DISTINCT -> new DistinctSum(site.store(), column, true, readsText(site));
                case VAR_POP -> new Variance(column, 0, false);
                case VAR_SAMP -> new Variance(column, 1, false);
                case STDDEV_POP -> new Variance(column, 0, true);
                case STDDEV_SAMP -> new Variance(column, 1, true);
                case MEDIAN -> new PercentileAccumulator(site.store(), column, 0.5, Method.INTERPOLATED);
                case COLLECT -> new Collect(site, column);
            };
        }

        private static Accumulator sum(Column column, boolean mean) {
            return column.is(FieldType.Kind.DOUBLE)
                    ? new DoubleSum(column, mean)
                    : new WideSum(column, mean, PresenceFlag.OWN);
        }
    }

    /** The sum or the mean of a DOUBLE field that holds rounded decimals, such as products of prices in text. */
    public record DecimalSum(String field, boolean mean) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.float64(name);
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public boolean followsOrder() {
            return false;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new TextSum(site.store(), site.column(field), site.name(), mean);
        }

        @Override
        public String toString() {
            return (mean ? "avg(" : "sum(") + field + ")";
        }
    }

    /** How a percentile is taken. */
    public enum Method {
        INTERPOLATED("percentile"),
        NEAREST_RANK("nearest_rank"),
        LOWER("lower_percentile"),
        APPROXIMATE("approx_percentile");

        private final String call;

        Method(String call) {
            this.call = call;
        }
    }

    /** The value below which a fraction of the values lie. */
    public record Percentile(Method method, String field, double fraction) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            if (!(fraction >= 0 && fraction <= 1)) {
                throw new IllegalArgumentException("the fraction is " + fraction + ": give 0 to 1, such as 0.95");
            }
            boolean picksOne = method == Method.NEAREST_RANK || method == Method.LOWER;
            FieldType value =
                    AggregateFunction.numberType(method.call, input.field(field).type(), picksOne);
            output.field(name, picksOne ? value : FieldType.DOUBLE);
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public Footprint footprint() {
            return Footprint.BAG;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return overNumbers(
                    site, field, number -> new PercentileAccumulator(site.store(), number, fraction, method));
        }

        @Override
        public String toString() {
            return method.call + "(" + field + ", "
                    + (Double.isFinite(fraction)
                            ? new BigDecimal(fraction, MathContext.DECIMAL64)
                                    .stripTrailingZeros()
                                    .toPlainString()
                            : fraction)
                    + ")";
        }
    }

    /** The values of a field in the rows that are greatest by another. */
    public record Top(String field, String by, int count) implements Computation {
        public static final int MAX_COUNT = 1000;

        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            if (count < 1 || count > MAX_COUNT) {
                throw new IllegalArgumentException("the count is " + count + ": give 1 to " + MAX_COUNT);
            }
            AggregateFunction.numberType("top_n", input.field(by).type(), true);
            output.field(
                    name,
                    AggregateFunction.COLLECT.resultType(input.field(field).type()));
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field, by);
        }

        @Override
        public int keptRows() {
            return count;
        }

        @Override
        public Accumulator accumulator(Site site) {
            Column rank = site.column(by);
            return new TopN(
                    site,
                    site.column(field),
                    AggregateFunction.isText(rank.type()) ? new NumberReader(rank, site.name()) : null,
                    rank,
                    count);
        }

        @Override
        public String toString() {
            return "top_n(" + field + (field.equals(by) ? "" : " by " + by) + ", " + count + ")";
        }
    }

    /** The n-th value that is not NULL, by event time and then by arrival. */
    public record Nth(String field, int position) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.field(name, input.field(field).type());
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public int keptRows() {
            return position;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new TopN(site, site.column(field), null, null, position);
        }

        @Override
        public String toString() {
            return "nth_value(" + field + ", " + position + ")";
        }
    }

    /** The distinct values of a JSON field, by event time and then by arrival. */
    public record DistinctValues(String field) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.field(
                    name,
                    AggregateFunction.COLLECT.resultType(input.field(field).type()));
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public Footprint footprint() {
            return Footprint.LIST;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new DistinctList(site, site.column(field));
        }

        @Override
        public String toString() {
            return "deduplicate(" + field + ")";
        }
    }

    /** The first or the last value of the rows in which a BOOLEAN field is true. */
    public record FirstLastWhere(AggregateFunction function, String field, String condition) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            output.field(name, input.field(field).type());
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field, condition);
        }

        @Override
        public boolean counts(Row row) {
            return Boolean.TRUE.equals(row.value(row.schema().field(condition)));
        }

        @Override
        public Accumulator accumulator(Site site) {
            return new FilteredAccumulator(site.column(condition), new Simple(function, field).accumulator(site));
        }

        @Override
        public String toString() {
            return function.sqlName() + "(" + field + " where " + condition + ")";
        }
    }

    /** The least or the greatest of a STRING field by code points or, {@code asJson}, of a STRING or JSON field as {@link JsonMinMax} orders it. */
    public record TextMinMax(String field, boolean greatest, boolean asJson) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            FieldType type = input.field(field).type();
            AggregateFunction.refuseTokens(greatest ? "max" : "min", type);
            if (!asJson && !type.equals(FieldType.STRING)) {
                throw new IllegalArgumentException(
                        "the field is " + type + ": give a STRING, or use " + (greatest ? "max" : "min"));
            }
            output.field(name, asJson ? FieldType.JSON : type);
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field);
        }

        @Override
        public boolean followsOrder() {
            return false;
        }

        @Override
        public Accumulator accumulator(Site site) {
            return asJson
                    ? new JsonMinMax(site.store(), site.input(), site.column(field), greatest)
                    : new ExtremeBy(site.store(), null, site.column(field), greatest);
        }

        @Override
        public String toString() {
            return (greatest ? "max" : "min") + (asJson ? "(" : "_text(") + field + ")";
        }
    }

    /** A field's value in the row that is least or greatest by another. */
    public record MinMaxBy(String field, String by, boolean greatest) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            AggregateFunction.refuseTokens(
                    greatest ? "max_by" : "min_by", input.field(by).type());
            output.field(name, input.field(field).type());
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(field, by);
        }

        @Override
        public int places() {
            return 3;
        }

        @Override
        public Accumulator accumulator(Site site) {
            Column rank = site.column(by);
            return AggregateFunction.isText(rank.type())
                    ? new ExtremeByText(site.store(), site.column(field), rank, greatest)
                    : new ExtremeBy(site.store(), site.column(field), rank, greatest);
        }

        @Override
        public String toString() {
            return (greatest ? "max_by(" : "min_by(") + field + ", " + by + ")";
        }
    }

    /** A statistic of the pairs of two fields' numbers. */
    public record Paired(Covariance.Statistic statistic, String y, String x) implements Computation {
        @Override
        public void declare(Schema input, String name, Schema.Builder output) {
            AggregateFunction.numberType(statistic.sqlName(), input.field(y).type(), false);
            AggregateFunction.numberType(statistic.sqlName(), input.field(x).type(), false);
            output.float64(name);
        }

        @Override
        public List<String> fields(Schema input) {
            return List.of(y, x);
        }

        @Override
        public int places() {
            return 2;
        }

        @Override
        public boolean followsOrder() {
            return false;
        }

        @Override
        public Accumulator accumulator(Site site) {
            Column first = site.column(y);
            Column second = site.column(x);
            return first.isVariable() || second.isVariable()
                    ? new TextPair(first, second, site.name(), (one, other) -> new Covariance(one, other, statistic))
                    : new Covariance(first, second, statistic);
        }

        @Override
        public String toString() {
            return statistic.sqlName() + "(" + y + ", " + x + ")";
        }
    }
}
