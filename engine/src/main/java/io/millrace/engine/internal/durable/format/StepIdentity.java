package io.millrace.engine.internal.durable.format;

import io.millrace.operators.internal.aggregate.AggregateSpec;
import io.millrace.operators.internal.aggregate.SavedAggregate;
import io.millrace.operators.internal.aggregate.SavedGrouping;
import io.millrace.operators.internal.descriptor.GridWindow;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a version records of a step beside its description, so that a later pipeline can find its state. Immutable.
 *
 * @param scope the user's name for the view or the node that it is a part of, or a Java step's own; empty if there is none
 * @param meaning what it computes, where its definition doesn't say all
 * @param outline its definition without its aggregates
 * @param shape its signature without its aggregates; empty if that is not known
 * @param grid when its windows end, if they lie on a grid
 * @param waitNs how long after its last row a session closes, or after its left row a join gives up; else 0
 * @param fields what computes the fields that it keys by or reads, as far as SQL tells
 * @param lags in the order of their state
 * @param keepsEveryRow whether it only changes its rows' fields, as a projection or a lag does
 * @param filters the conditions of a later WHERE by which a join leaves rows out
 */
public record StepIdentity(
        String scope,
        String meaning,
        String outline,
        String shape,
        @Nullable SavedGrouping grouping,
        @Nullable GridWindow grid,
        Wait waits,
        long waitNs,
        Map<String, String> fields,
        List<SavedLag> lags,
        boolean keepsEveryRow,
        List<String> filters) {
    /** What a step's results wait for. Journals store these names. */
    public enum Wait {
        NOTHING,
        GRID,
        SESSION,
        /** A count or a condition. */
        TRIGGER,
        /** A row of the other stream, as in an as-of join or a left interval join. */
        PARTNER
    }

    public boolean isWindow() {
        return waits != Wait.NOTHING && waits != Wait.PARTNER;
    }

    static StepIdentity read(MetadataDecoder in) {
        Supplier<Duration> length = () -> Duration.ofNanos(in.number());
        return new StepIdentity(
                in.text(),
                in.text(),
                in.text(),
                in.text(),
                in.optional(() -> new SavedGrouping(
                        in.schema(), in.list(in::text), in.list(() -> readAggregate(in)), in.map(in::text))),
                in.optional(() -> new GridWindow(length.get(), length.get(), length.get(), ZoneId.of(in.text()))),
                Wait.valueOf(in.text()),
                in.number(),
                in.map(in::text),
                in.list(() -> new SavedLag(in.text(), in.text(), in.schema(), in.count())),
                in.count() != 0,
                in.list(in::text));
    }

    void write(MetadataEncoder out) {
        out.text(scope)
                .text(meaning)
                .text(outline)
                .text(shape)
                .optional(
                        grouping,
                        own -> out.schema(own.input())
                                .list(own.keys(), out::text)
                                .list(own.aggregates(), each -> write(each, out))
                                .map(own.formulas(), out::text))
                .optional(
                        grid,
                        own -> out.number(own.size().toNanos())
                                .number(own.slide().toNanos())
                                .number(own.offset().toNanos())
                                .text(own.zone().getId()))
                .text(waits.name())
                .number(waitNs)
                .map(fields, out::text)
                .list(
                        lags,
                        lag -> out.text(lag.name())
                                .text(lag.meaning())
                                .schema(lag.kept())
                                .count(lag.rows()))
                .count(keepsEveryRow ? 1 : 0)
                .list(filters, out::text);
    }

    private static SavedAggregate readAggregate(MetadataDecoder in) {
        return new SavedAggregate(
                in.text(),
                in.list(in::text),
                in.list(in::schema),
                in.optional(
                        () -> new AggregateSpec.Span(in.optional(() -> Duration.ofNanos(in.number())), in.count())));
    }

    private static void write(SavedAggregate aggregate, MetadataEncoder out) {
        out.text(aggregate.kind())
                .list(aggregate.arguments(), out::text)
                .list(aggregate.schemas(), out::schema)
                .optional(
                        aggregate.span(),
                        span -> out.optional(span.time(), time -> out.number(time.toNanos()))
                                .count(span.rows()));
    }
}
