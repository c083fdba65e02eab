package io.millrace.query.internal.runtime.scalar;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How to parse an argument such as a pattern or a unit. The result must be immutable, since threads share a literal's.
 *
 * @param reader throws {@link BadArgumentException} for text that it can't parse
 * @param literal the parsed value, if the argument is a literal
 */
public record ArgumentParser<T>(
        Function<String, T> reader, @Nullable T literal) {}
