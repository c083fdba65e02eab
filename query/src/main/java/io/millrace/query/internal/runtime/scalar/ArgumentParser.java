package io.millrace.query.internal.runtime.scalar;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How to read an argument such as a pattern or a unit. What it gives is immutable, since threads share a literal's.
 *
 * @param reader throws {@link ArgumentErrors} for text that it can't read
 * @param literal what it read, where the argument is written out
 */
public record ArgumentParser<T>(
        Function<String, T> reader, @Nullable T literal) {}
