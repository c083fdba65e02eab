package io.millrace.query.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT as it was written.
 *
 * @param groupBy the keys and windows, in order
 */
public record Statement(
        List<Item> items,
        Word input,
        @Nullable Word inputAlias,
        @Nullable Expr where,
        List<Expr> groupBy,
        @Nullable Expr having,
        List<Option> options) {
    /** One entry of the select list. */
    public sealed interface Item {
        Span span();
    }

    /** All of the input's fields. */
    public record Star(@Nullable Word qualifier, Span span) implements Item {}

    /** One output column, whose name is its alias, or else its text. */
    public record Selected(Expr expression, Word name, boolean aliased, Span span) implements Item {}

    /** One entry of WITH. */
    public record Option(Word key, Word value) {}
}
