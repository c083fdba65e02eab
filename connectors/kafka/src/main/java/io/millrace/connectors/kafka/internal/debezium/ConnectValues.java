package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.BadRowException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Turns Connect's encoded values into the JSON that a person would write. A value that doesn't fit its schema is a {@link BadRowException}. */
final class ConnectValues {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** More than any DECIMAL needs, and few enough to print at once. */
    private static final int MAX_DECIMAL_CHARS = 540;

    private static final int MAX_SCALE = 1000;
    private static final int NANO_DIGITS = 9;

    private ConnectValues() {}

    static JsonNode decode(JsonNode value, ConnectType type) {
        BigDecimal exact = decimalOf(value, type);
        if (exact != null) {
            return number(exact);
        }
        return switch (type.meaning()) {
            case INSTANT -> value.isIntegralNumber() ? NODES.textNode(textOf(value, type)) : value;
            case TIME_OF_DAY ->
                value.isIntegralNumber() ? NODES.textNode(timeOfDay(value.longValue(), type.unit())) : value;
            case JSON_TEXT ->
                value.isTextual() ? NODES.rawValueNode(new RawValue(JsonText.valid(value.textValue()))) : value;
            case NESTED -> nested(value, type);
            default -> value;
        };
    }

    static JsonNode number(BigDecimal exact) {
        return NODES.rawValueNode(new RawValue(exact.toPlainString()));
    }

    /** Null unless it is a decimal. One of variable scale shows that by its shape, also where there is no schema. */
    static @Nullable BigDecimal decimalOf(JsonNode value, ConnectType type) {
        if (type.meaning() == ConnectType.Meaning.DECIMAL && (value.isTextual() || value.isNumber())) {
            return value.isTextual() ? decimal(value.textValue(), type.scale()) : written(value);
        }
        boolean mayVary = type.meaning() == ConnectType.Meaning.VARIABLE_DECIMAL
                || (type.meaning() == ConnectType.Meaning.UNKNOWN
                        && unscaledOf(value.path("value").asText()) != null);
        return mayVary
                        && value.size() == 2
                        && value.path("scale").isInt()
                        && value.path("value").isTextual()
                ? decimal(value.path("value").textValue(), value.path("scale").intValue())
                : null;
    }

    /** A JSON number; null for anything else, and for what is not finite. */
    static @Nullable BigDecimal written(JsonNode value) {
        boolean isExact = value.isIntegralNumber() || value.isBigDecimal();
        return isExact && Math.abs((long) value.decimalValue().scale()) <= MAX_SCALE ? value.decimalValue() : null;
    }

    /** Null unless the text is just what Connect writes for some decimal: the fewest bytes of two's complement, in base64. */
    static @Nullable BigInteger unscaledOf(String text) {
        BigInteger unscaled = bytesOf(text);
        return unscaled != null
                        && Base64.getEncoder()
                                .encodeToString(unscaled.toByteArray())
                                .equals(text)
                ? unscaled
                : null;
    }

    /** Null for what is no point in time, such as PostgreSQL's {@code infinity}. */
    static @Nullable Instant instantOf(JsonNode value, ConnectType type) {
        try {
            if (value.isIntegralNumber()) {
                return value.canConvertToLong() ? Instant.EPOCH.plus(value.longValue(), type.unit()) : null;
            }
            String text = value.asText();
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDate.parse(text, DateTimeFormatter.ISO_DATE)
                            .atStartOfDay(ZoneOffset.UTC)
                            .toInstant();
        } catch (DateTimeException | ArithmeticException none) {
            return null;
        }
    }

    private static String textOf(JsonNode count, ConnectType type) {
        Instant time = instantOf(count, type);
        String text = time == null ? count.asText() : time.toString();
        return time != null && type.unit() == ChronoUnit.DAYS ? text.substring(0, text.indexOf('T')) : text;
    }

    /** Not by LocalTime, since PostgreSQL has 24:00:00, and MySQL whole weeks on either side of midnight. */
    private static String timeOfDay(long count, ChronoUnit unit) {
        Duration time = Duration.of(count, unit).abs();
        String fraction = BigDecimal.valueOf(time.toNanosPart(), NANO_DIGITS)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
        return String.format(
                Locale.ROOT,
                "%s%02d:%02d:%02d%s",
                count < 0 ? "-" : "",
                time.toHours(),
                time.toMinutesPart(),
                time.toSecondsPart(),
                fraction);
    }

    private static BigDecimal decimal(String base64, int scale) {
        BigInteger unscaled = bytesOf(base64);
        if (unscaled == null || Math.abs((long) scale) > MAX_SCALE) {
            throw new BadRowException(FileMessages.quote(base64) + " with a scale of " + scale
                    + " is no decimal, though its schema says so: correct the producer");
        }
        return new BigDecimal(unscaled, scale);
    }

    private static @Nullable BigInteger bytesOf(String base64) {
        try {
            return base64.isEmpty() || base64.length() > MAX_DECIMAL_CHARS
                    ? null
                    : new BigInteger(Base64.getDecoder().decode(base64));
        } catch (IllegalArgumentException noBase64) {
            return null;
        }
    }

    private static JsonNode nested(JsonNode value, ConnectType type) {
        if (value.isArray()) {
            ArrayNode items = NODES.arrayNode();
            value.forEach(item -> items.add(type.items() == null ? item : decode(item, type.items())));
            return items;
        }
        if (value.isObject()) {
            ObjectNode members = NODES.objectNode();
            value.properties()
                    .forEach(member ->
                            members.set(member.getKey(), decode(member.getValue(), type.member(member.getKey()))));
            return members;
        }
        return value;
    }
}
