package io.millrace.query;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.RowMapper;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.function.BuiltIns;
import io.millrace.query.internal.function.UserFunctions;
import io.millrace.row.DoubleField;
import io.millrace.row.LongField;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a {@link Query} can call: the built-in ones, and a program's own. Immutable: each method gives a changed copy,
 * so nothing is registered for the whole JVM.
 *
 * <p>A name takes any letter case, and hides a built-in function's, so that a later release's new ones break no program. Arguments are
 * converted to the types that a function declares. Several threads may call a function at once, and more than once for a row: its
 * result must depend on its arguments alone. An exception makes a bad row.
 */
public final class SqlFunctions {
    private static final SqlFunctions BUILT_IN = new SqlFunctions(BuiltIns.FUNCTIONS);

    private static final Schema DOUBLE = Schema.builder().float64("x").build();
    private static final Schema DOUBLES =
            Schema.builder().float64("x").float64("y").build();
    private static final Schema LONG = Schema.builder().int64("x").build();
    private static final Schema LONGS = Schema.builder().int64("x").int64("y").build();
    private static final Schema TEXT = Schema.builder().string("x").build();

    private final FunctionRegistry registry;

    private SqlFunctions(FunctionRegistry registry) {
        this.registry = registry;
    }

    /** The built-in functions alone. */
    public static SqlFunctions builtIn() {
        return BUILT_IN;
    }

    /**
     * Adds a function of up to 100 arguments of any types. It gets them as a row, NULLs too, and fills a row of the result's one field.
     * Neither is boxed, and both are valid until the call returns.
     */
    public SqlFunctions withScalar(String name, Schema arguments, Schema result, RowMapper function) {
        return scalar(name, arguments, result, function, function);
    }

    /** Adds a function of a DOUBLE. NULL gives NULL. */
    public SqlFunctions withDouble(String name, DoubleUnaryOperator function) {
        DoubleField x = DOUBLE.doubleField("x");
        return scalar(
                name,
                DOUBLE,
                DOUBLE,
                (in, out) -> in.isNull(x) ? out : out.set(x, function.applyAsDouble(in.get(x))),
                function);
    }

    /** Adds a function of two DOUBLEs. A NULL argument gives NULL. */
    public SqlFunctions withDoubles(String name, DoubleBinaryOperator function) {
        DoubleField x = DOUBLES.doubleField("x");
        DoubleField y = DOUBLES.doubleField("y");
        DoubleField result = DOUBLE.doubleField("x");
        return scalar(
                name,
                DOUBLES,
                DOUBLE,
                (in, out) -> in.isNull(x) || in.isNull(y)
                        ? out
                        : out.set(result, function.applyAsDouble(in.get(x), in.get(y))),
                function);
    }

    /** Adds a function of a BIGINT. NULL gives NULL. */
    public SqlFunctions withLong(String name, LongUnaryOperator function) {
        LongField x = LONG.longField("x");
        return scalar(
                name,
                LONG,
                LONG,
                (in, out) -> in.isNull(x) ? out : out.set(x, function.applyAsLong(in.get(x))),
                function);
    }

    /** Adds a function of two BIGINTs. A NULL argument gives NULL. */
    public SqlFunctions withLongs(String name, LongBinaryOperator function) {
        LongField x = LONGS.longField("x");
        LongField y = LONGS.longField("y");
        LongField result = LONG.longField("x");
        return scalar(
                name,
                LONGS,
                LONG,
                (in, out) -> in.isNull(x) || in.isNull(y)
                        ? out
                        : out.set(result, function.applyAsLong(in.get(x), in.get(y))),
                function);
    }

    /** Adds a function of a STRING, which allocates. NULL gives NULL, and so does a Java null result. */
    public SqlFunctions withText(String name, Function<String, @Nullable String> function) {
        StringField x = TEXT.stringField("x");
        return scalar(
                name, TEXT, TEXT, (in, out) -> in.isNull(x) ? out : out.set(x, function.apply(in.get(x))), function);
    }

    /**
     * Adds an aggregate, which works wherever a built-in one does. The row that it is given holds the call's arguments,
     * NULLs too. If FILTER rejects every row, it finishes a state that is all NULL.
     */
    public SqlFunctions withAggregate(String name, Schema arguments, CustomAggregate function) {
        return with(UserFunctions.aggregate(name, arguments, function));
    }

    FunctionRegistry registry() {
        return registry;
    }

    private SqlFunctions scalar(String name, Schema arguments, Schema result, RowMapper mapper, Object code) {
        return with(UserFunctions.scalar(name, arguments, result, mapper, Objects.requireNonNull(code, "function")));
    }

    private SqlFunctions with(FunctionDefinition definition) {
        return new SqlFunctions(
                new FunctionRegistry(Stream.concat(registry.definitions().stream(), Stream.of(definition))
                        .toList()));
    }
}
