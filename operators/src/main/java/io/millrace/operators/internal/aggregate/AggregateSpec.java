package io.millrace.operators.internal.aggregate;

import io.millrace.operators.Aggregate;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An aggregate as the user asked for it. Only a look-back's has a span. */
public record AggregateSpec(
        Computation computation, String name, @Nullable Span span) implements Aggregate {
    /** A length of time or, if that is null, a number of rows. */
    public record Span(@Nullable Duration time, int rows) {
        @Override
        public String toString() {
            return " over " + (time == null ? rows + " rows" : Durations.spell(time));
        }
    }

    public static AggregateSpec of(Computation computation) {
        return new AggregateSpec(computation, computation.toString(), null);
    }

    /** Only {@code count(*)} has no field. */
    public static AggregateSpec of(AggregateFunction function, @Nullable String field) {
        return of(field == null ? new Computations.CountAll() : new Computations.Simple(function, field));
    }

    @Override
    public AggregateSpec as(String newName) {
        return new AggregateSpec(computation, newName, span);
    }

    @Override
    public AggregateSpec over(Duration time) {
        return spanning(new Span(Objects.requireNonNull(time, "span"), 0));
    }

    @Override
    public AggregateSpec overRows(int rows) {
        return spanning(new Span(null, rows));
    }

    /** Adds the result's fields, for rows of this schema. */
    public void declare(Schema input, Schema.Builder output) {
        try {
            computation.declare(input, name, output);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("in " + this + ", " + e.getMessage(), e);
        }
    }

    @Override
    public String toString() {
        return computation + (span == null ? "" : span.toString());
    }

    private AggregateSpec spanning(Span newSpan) {
        if (span != null) {
            throw new IllegalArgumentException(this + " has a span already: give each span an aggregate of its own");
        }
        return new AggregateSpec(
                computation, name.equals(toString()) ? computation + newSpan.toString() : name, newSpan);
    }
}
