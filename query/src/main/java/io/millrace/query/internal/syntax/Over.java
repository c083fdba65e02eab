package io.millrace.query.internal.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What follows OVER, with any named window written out.
 *
 * @param texts where it and those windows are written
 */
public record Over(
        List<Expr> keys,
        List<Select.Ordering> order,
        @Nullable Frame frame,
        @Nullable Expr condition,
        List<Span> texts) {

    /**
     * The rows from some way back up to the current one.
     *
     * @param reach a literal or an interval; null for no bound
     */
    public record Frame(boolean countsRows, @Nullable Expr reach, Span span) {}

    public List<Expr> expressions() {
        return Stream.of(keys.stream(), order.stream().map(Select.Ordering::expression), Stream.ofNullable(condition))
                .flatMap(part -> part)
                .toList();
    }
}
