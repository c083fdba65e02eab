package io.millrace.query.scalar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Calls with many arguments or long ones, which would not end if their cost grew faster than they do. */
class LargeCallsTest {
    private static final int STACK_BYTES = 512 * 1024;

    private final Expressions row = new Expressions();

    @Test
    void foldsHundredsOfArguments() throws Exception {
        String numbers = joined(500, "", ",");
        assertThat(onSmallStack(() -> row.results(List.of(
                        "greatest(seven, " + numbers + ")",
                        "least(price, " + numbers + ")",
                        "concat(" + numbers + ")",
                        "concat_ws(',', " + numbers + ")",
                        "case_when(" + joined(250, "is_null(ts), ", ",") + ", -1)"))))
                .containsExactly(
                        "499.0", "decimal -12.345", "'" + joined(500, "", "") + "'", "'" + numbers + "'", "-1");
    }

    @Test
    void takesLongArraysForSets() {
        String all = row.column("[" + joined(50_000, "", ",") + "]");
        String most = row.column("[" + joined(49_999, "", ",") + "]");
        assertThat(row.results(List.of(
                        "array_except(" + all + ", " + most + ")",
                        "array_length(array_union(" + most + ", " + all + "))",
                        "array_length(array_intersect(" + all + ", " + most + "))",
                        "array_length(array_distinct(" + all + "))")))
                .containsExactly("json [49999]", "50000", "49999", "50000");
    }

    @Test
    void findsALongPartThatAlmostMatchesEverywhere() {
        assertThat(row.result("indexof(concat(repeat('a', 900000), 'b'), concat(repeat('a', 400000), 'b'))"))
                .isEqualTo("500000");
    }

    @Test
    void comparesTheDeepestJson() throws Exception {
        String deep = row.column("[".repeat(500) + "]".repeat(500));
        assertThat(onSmallStack(() -> row.result("array_length(array_union(" + deep + ", " + deep + "))")))
                .isEqualTo("1");
    }

    /** Each shape makes another part of RE2/J recurse, and is as large as the limits allow. */
    @Test
    void runsTheLargestRegularExpressionsOnASmallStack() throws Exception {
        Map<IntFunction<String>, Integer> shapes = Map.of(
                n -> "^".repeat(n), 1000,
                n -> "a{0," + n + "}", 333,
                n -> "a?".repeat(n), 333,
                n -> "()".repeat(n), 333,
                n -> "^|".repeat(n), 500,
                n -> ".".repeat(n) + "x|" + ".".repeat(n) + "y|", 498,
                n -> "a" + "*(?U)+(?-U)".repeat(n), 249,
                n -> "(".repeat(n) + "a" + ")*".repeat(n), 100);
        for (var shape : shapes.entrySet()) {
            String largest = "regexp_replace('', '" + shape.getKey().apply(shape.getValue()) + "', 'x$0')";
            String tooLarge = "regexp_matches('', '" + shape.getKey().apply(shape.getValue() + 1) + "')";
            assertThat(onSmallStack(() -> row.result(largest))).isEqualTo("'x'");
            assertThatThrownBy(() -> row.result(tooLarge)).hasMessageContaining("at most");
        }
    }

    private static String joined(int count, String prefix, String separator) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).collect(Collectors.joining(separator));
    }

    private static <T> T onSmallStack(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(null, task, "small-stack", STACK_BYTES).start();
        return task.get();
    }
}
