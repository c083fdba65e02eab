package io.millrace.engine.internal.time;

import io.millrace.engine.EventTime;
import io.millrace.operators.internal.Durations;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An {@link EventTime}'s content.
 *
 * @param field empty where a formula gives the time
 * @param statedDisorder null where the bound is learnt, unless the pipeline deals with late rows in another way
 * @param statedSkew null where the feed's own gaps say how far ahead a row may be
 */
public record TimeSpec(
        String field,
        @Nullable TimeUnit unit,
        @Nullable Duration statedDisorder,
        @Nullable Duration statedSkew,
        @Nullable Duration idleTimeout,
        ZoneId zone,
        @Nullable TimeFormula formula) {

    private static final Duration DEFAULT_MAX_SKEW = Duration.ofMinutes(30);

    /** The field that holds a time. A name with dots that no field has may lead into a JSON field, or a STRING that holds JSON. */
    public static Optional<Field> rootOf(String field, Schema schema) {
        return schema.find(field)
                .or(() -> schema.find(field.split("\\.", -1)[0])
                        .filter(found -> found.type().equals(FieldType.JSON)
                                || found.type().equals(FieldType.STRING)));
    }

    public Field root(Schema schema) {
        return rootOf(field, schema).orElseGet(() -> schema.field(field));
    }

    /** The keys that lead from the {@link #root} to the time. */
    public List<String> path(Schema schema) {
        return schema.find(field).isPresent()
                ? List.of()
                : Arrays.stream(field.split("\\.", -1)).skip(1).toList();
    }

    /** Throws {@link IllegalArgumentException} unless rows of this schema can give a time this way. */
    public void check(Schema schema) {
        if (formula == null) {
            checkField(schema);
        } else if (unit == null) {
            throw new IllegalArgumentException(
                    "the function for the time gives a number with no unit: give one with EventTime.in()");
        }
        disorderNs();
        maxSkewNs();
        idleTimeoutNs();
    }

    private void checkField(Schema schema) {
        Field time = root(schema);
        if (time.type().holdsTokens()) {
            throw new IllegalArgumentException(
                    "the time field '" + time.name() + "' is masked, and a token is no time: name another");
        }
        FieldType.Kind kind = time.type().kind();
        if (kind == FieldType.Kind.BOOLEAN || kind == FieldType.Kind.BYTES) {
            throw new IllegalArgumentException("the time field '" + time.name() + "' is " + kind
                    + ": name a TIMESTAMP, date-time text or a number");
        }
        if (unit == null
                && (kind == FieldType.Kind.BIGINT || kind == FieldType.Kind.DOUBLE || kind == FieldType.Kind.DECIMAL)) {
            throw new IllegalArgumentException(
                    "the time field '" + time.name() + "' is a number with no unit: give one with EventTime.in()");
        }
    }

    /** 0 for an input that is never idle. */
    public long idleTimeoutNs() {
        return idleTimeout == null ? 0 : Durations.positiveNs("the idle timeout", idleTimeout);
    }

    /** The stated bound on disorder, or 0 if there is none. */
    public long disorderNs() {
        return statedDisorder == null ? 0 : Durations.nonNegativeNs("the allowed disorder", statedDisorder);
    }

    public Duration maxSkew() {
        return statedSkew == null ? DEFAULT_MAX_SKEW : statedSkew;
    }

    public long maxSkewNs() {
        return Durations.nonNegativeNs("the maximum skew", maxSkew());
    }

    /** Journals store it, so it is never reworded. */
    public String definition() {
        return format("out of order by " + Durations.spell(Duration.ofNanos(disorderNs()))) + ", skew up to "
                + Durations.spell(maxSkew());
    }

    @Override
    public String toString() {
        return format(
                statedDisorder == null ? "no stated disorder" : "out of order by " + Durations.spell(statedDisorder));
    }

    private String format(String disorder) {
        return "event time " + (formula == null ? field : formula.text())
                + (unit == null || (formula != null && formula.usersCode() == null)
                        ? ""
                        : " in " + unit.name().toLowerCase(Locale.ROOT))
                + (zone.equals(ZoneOffset.UTC) ? "" : " in " + zone) + ", " + disorder
                + (idleTimeout == null ? "" : ", idle after " + Durations.spell(idleTimeout));
    }
}
