package io.millrace.query.internal.plan;

import io.millrace.engine.EventTime;
import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.syntax.Refusal;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.Statement;
import io.millrace.query.internal.syntax.Word;
import io.millrace.row.Field;
import io.millrace.row.FieldType.Kind;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The options of WITH, which say where the input's time comes from.
 *
 * @param span the first option
 */
record TimeOptions(
        Span span,
        Word field,
        @Nullable TimeUnit unit,
        @Nullable Duration disorder,
        @Nullable Duration maxSkew) {
    private static final List<String> OPTIONS = List.of("TIMESTAMP", "TIMEUNIT", "MAXOUTOFORDERNESS", "MAXSKEW");
    private static final List<String> UNSUPPORTED = List.of("ALLOWEDLATENESS", "IDLETIMEOUT", "STATETTL", "TIMEZONE");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s", "mi", "hh", "dd");

    /** There is at least one option. */
    static TimeOptions of(List<Statement.Option> options) {
        Map<String, Word> values = new HashMap<>();
        for (Statement.Option option : options) {
            Word key = option.key();
            String name = key.text().toUpperCase(Locale.ROOT);
            if (UNSUPPORTED.contains(name)) {
                throw Refusal.unsupported(key.span(), "the option " + name, "there are " + String.join(", ", OPTIONS));
            }
            if (!OPTIONS.contains(name)) {
                throw new Refusal(
                        key.span(),
                        "there is no option " + key.quoted() + ". " + Suggestions.hint(name, OPTIONS, "options"));
            }
            if (values.put(name, option.value()) != null) {
                throw new Refusal(key.span(), name + " is given twice: keep one");
            }
        }
        Word first = options.get(0).key();
        Word field = values.get("TIMESTAMP");
        if (field == null) {
            throw new Refusal(first.span(), first.text() + " needs a time field: add TIMESTAMP='name'");
        }
        if (field.text().isEmpty()) {
            throw new Refusal(field.span(), "TIMESTAMP is empty: name the field that holds the time");
        }
        Word unit = values.get("TIMEUNIT");
        return new TimeOptions(
                first.span(),
                field,
                unit == null ? null : unit(unit),
                duration(values, "MAXOUTOFORDERNESS"),
                duration(values, "MAXSKEW"));
    }

    /** Checks the options against the input's fields. */
    EventTime eventTime(Schema input) {
        Field found = input.find(field.text())
                .orElseThrow(() -> Scope.noField(
                        field, input.fields().stream().map(Field::name).toList()));
        Kind kind = found.type().kind();
        if (kind == Kind.BOOLEAN || kind == Kind.BYTES) {
            throw new Refusal(
                    field.span(),
                    "the time field " + field.quoted() + " is " + kind
                            + ": name a TIMESTAMP, date-time text or a number");
        }
        if (unit == null && (kind == Kind.BIGINT || kind == Kind.DOUBLE || kind == Kind.DECIMAL)) {
            throw new Refusal(
                    field.span(),
                    "the time field " + field.quoted()
                            + " is a number with no unit: add TIMEUNIT='s', 'ms', 'us' or 'ns'");
        }
        EventTime time = EventTime.of(found.name());
        time = unit == null ? time : time.in(unit);
        time = disorder == null ? time : time.outOfOrderBy(disorder);
        return maxSkew == null ? time : time.maxSkew(maxSkew);
    }

    private static @Nullable Duration duration(Map<String, Word> values, String option) {
        Word value = values.get(option);
        return value == null ? null : DurationText.parse(value, option);
    }

    private static TimeUnit unit(Word unit) {
        return switch (unit.lowerCase()) {
            case "ns" -> TimeUnit.NANOSECONDS;
            case "us" -> TimeUnit.MICROSECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "s", "ss" -> TimeUnit.SECONDS;
            case "mi" -> TimeUnit.MINUTES;
            case "hh" -> TimeUnit.HOURS;
            case "dd" -> TimeUnit.DAYS;
            default ->
                throw new Refusal(
                        unit.span(),
                        unit.quoted() + " is not a TIMEUNIT. " + DurationText.unitHint(unit.text(), UNITS));
        };
    }
}
