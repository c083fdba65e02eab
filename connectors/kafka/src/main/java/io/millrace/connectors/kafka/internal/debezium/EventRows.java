package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.json.JsonMessages;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.RowWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills rows from events' records. It decodes each value for its field, and leaves the rest to the rules for all JSON. One thread owns it. */
final class EventRows {
    private static final Instant EARLIEST = Instant.ofEpochSecond(0, Long.MIN_VALUE + 1);
    private static final Instant LATEST = Instant.ofEpochSecond(0, Long.MAX_VALUE);
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?[0-9]{1,38}(?:\\.[0-9]{1,38})?");

    private final Map<String, Target> targets = new HashMap<>();
    private final Map<String, Target> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final JsonMessages json;
    private final boolean decodes;

    private record Target(Field field, boolean isRead, BareDecimals bare) {}

    /** The fields that {@code json} fills. If it {@code decodes} nothing, values stay as Debezium encodes them. */
    EventRows(JsonMessages json, List<Field> fields, ReadSettings read, Predicate<String> isRead, boolean decodes) {
        this.json = json;
        this.decodes = decodes;
        for (Field field : fields) {
            boolean matters = isRead.test(field.name());
            Target target = new Target(field, matters, new BareDecimals(field, read, matters));
            targets.put(field.name(), target);
            inAnyCase.putIfAbsent(field.name(), target);
        }
    }

    static boolean isNumber(FieldType type) {
        return type.kind() == FieldType.Kind.DECIMAL
                || type.kind() == FieldType.Kind.BIGINT
                || type.kind() == FieldType.Kind.DOUBLE;
    }

    /** Takes an event of the sample. */
    void observe(ChangeEvent event) {
        for (Map.Entry<String, JsonNode> column : event.after().properties()) {
            Target target = targetOf(column.getKey(), event.after());
            if (target != null
                    && column.getValue().isTextual()
                    && event.row().meaning() == ConnectType.Meaning.UNKNOWN
                    && !UnavailableValue.is(column.getValue(), ConnectType.UNKNOWN)) {
                target.bare.observe(column.getValue().textValue());
            }
        }
    }

    /** Sets the fields that a record has values for, and tells of each whose value the database didn't send. */
    void fill(JsonNode record, ConnectType type, RowWriter row, Consumer<Field> unavailable) throws IOException {
        ObjectNode plain = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> column : record.properties()) {
            Target target = targetOf(column.getKey(), record);
            ConnectType own = type.member(column.getKey());
            if (target == null) {
                plain.putNull(column.getKey());
            } else if (column.getValue().isNull() || !(decodes || needsDecoding(target.field.type()))) {
                plain.set(target.field.name(), column.getValue());
            } else if (UnavailableValue.is(column.getValue(), own)) {
                unavailable.accept(target.field);
            } else {
                try {
                    plain.set(target.field.name(), decode(column.getValue(), own, target));
                } catch (BadRowException unfit) {
                    if (target.isRead) {
                        throw new BadRowException(
                                        unfit.diagnostic()
                                                .prefixed("field " + FileMessages.quote(target.field.name()) + ": "),
                                        "")
                                .withPlainCause("field " + FileMessages.quote(target.field.name()) + " is "
                                        + target.field.type() + ", and can't hold its value");
                    }
                }
            }
        }
        json.read(JsonEvents.TREES.writeValueAsBytes(plain), row);
    }

    /** Null unless the pipeline may read that column of the record. */
    @Nullable
    Field readFieldOf(String column, JsonNode record) {
        Target target = targetOf(column, record);
        return target != null && target.isRead ? target.field : null;
    }

    /** A journal that has such a field was not given the encoded values. */
    private static boolean needsDecoding(FieldType type) {
        return type.equals(FieldType.TIMESTAMP) || (type.kind() == FieldType.Kind.DECIMAL && !type.isElastic());
    }

    /** A field may be declared in another letter case, unless a column has just its name. */
    private @Nullable Target targetOf(String column, JsonNode record) {
        Target target = targets.get(column);
        Target alike = target == null ? inAnyCase.get(column) : null;
        return alike != null && !record.has(alike.field.name()) ? alike : target;
    }

    private static JsonNode decode(JsonNode value, ConnectType type, Target target) {
        FieldType wanted = target.field.type();
        return switch (type.meaning()) {
            case INSTANT, INSTANT_TEXT, TIME_OF_DAY -> {
                if (wanted.equals(FieldType.TIMESTAMP) && type.meaning() != ConnectType.Meaning.TIME_OF_DAY) {
                    yield timestamp(value, type, target.field);
                }
                yield isNumber(wanted) ? value : ConnectValues.decode(value, type);
            }
            // As a decimal was written before the connector's decimal.handling.mode changed.
            case TEXT ->
                isNumber(wanted) && PLAIN_NUMBER.matcher(value.asText()).matches()
                        ? decimal(new BigDecimal(value.asText()), target.field)
                        : value;
            case JSON_TEXT -> wanted.kind() == FieldType.Kind.STRING ? value : ConnectValues.decode(value, type);
            case DECIMAL, VARIABLE_DECIMAL, UNKNOWN -> {
                BigDecimal exact = wanted.equals(FieldType.BYTES) ? null : ConnectValues.decimalOf(value, type);
                if (exact != null) {
                    yield decimal(exact, target.field);
                }
                yield value.isTextual() && type.meaning() == ConnectType.Meaning.UNKNOWN
                        ? target.bare.decode(value)
                        : value;
            }
            default -> ConnectValues.decode(value, type);
        };
    }

    private static JsonNode timestamp(JsonNode value, ConnectType type, Field field) {
        Instant time = ConnectValues.instantOf(value, type);
        if (time == null || time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
            throw new BadRowException(
                    FileMessages.badRow(
                            "a TIMESTAMP reaches from 1678 to 2261, and can't hold "
                                    + FileMessages.quote(
                                            ConnectValues.decode(value, type).asText()),
                            FileRemedies.declaring("read it as text, with", field.name(), FieldType.STRING)),
                    "");
        }
        return JsonNodeFactory.instance.textNode(time.toString());
    }

    private static JsonNode decimal(BigDecimal exact, Field field) {
        FieldType type = field.type();
        BigDecimal bare = exact.stripTrailingZeros();
        if (type.kind() == FieldType.Kind.DECIMAL
                && bare.signum() != 0
                && (bare.scale() > type.scale() || bare.precision() - bare.scale() > type.precision() - type.scale())) {
            throw new BadRowException(
                    FileMessages.badRow(
                            "it is " + type + ", and can't hold " + FileMessages.quote(exact.toPlainString()),
                            FileRemedies.declaring(
                                    "declare a DECIMAL that can, of up to 38 digits, or read it with",
                                    field.name(),
                                    FieldType.DOUBLE)),
                    "");
        }
        return type.kind() == FieldType.Kind.STRING
                ? JsonNodeFactory.instance.textNode(exact.toPlainString())
                : ConnectValues.number(exact);
    }
}
