package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** What Debezium writes, by default, for a large value that an update left as it was and that the database didn't send. */
final class UnavailableValue {
    static final String TEXT = "__debezium_unavailable_value";
    private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.US_ASCII);

    /** As text, as bytes in each {@code binary.handling.mode}, and as an hstore's JSON. */
    private static final Set<String> SPELLINGS = Set.copyOf(List.of(
            TEXT,
            Base64.getEncoder().encodeToString(BYTES),
            Base64.getUrlEncoder().encodeToString(BYTES),
            HexFormat.of().formatHex(BYTES),
            "{\"" + TEXT + "\":\"" + TEXT + "\"}"));

    private static final String AS_UUID = UUID.nameUUIDFromBytes(BYTES).toString();
    private static final int LONGEST = 2 * TEXT.length() + "{'':''}".length();

    private UnavailableValue() {}

    static boolean is(JsonNode value, ConnectType type) {
        if (value.isArray() && value.size() == 1) {
            return isSpelt(value.get(0)) || AS_UUID.equals(value.get(0).textValue());
        }
        if (value.isArray()) {
            ConnectType items = type.items() == null ? ConnectType.UNKNOWN : type.items();
            return value.size() == BYTES.length
                    && IntStream.range(0, BYTES.length).allMatch(i -> isByte(value.get(i), items, BYTES[i]));
        }
        return isSpelt(value) || (value.size() == 1 && isSpelt(value.path(TEXT)));
    }

    private static boolean isSpelt(JsonNode value) {
        return value.isTextual() && value.textValue().length() <= LONGEST && SPELLINGS.contains(value.textValue());
    }

    /** An array of numbers has one for each byte. Only the digits are compared, since a decimal with no schema has no scale. */
    private static boolean isByte(JsonNode item, ConnectType type, byte wanted) {
        BigDecimal number = item.isNumber() ? ConnectValues.written(item) : ConnectValues.decimalOf(item, type);
        BigInteger unscaled = number != null ? number.unscaledValue() : ConnectValues.unscaledOf(item.asText());
        return unscaled != null && digitsOf(unscaled).equals(digitsOf(BigInteger.valueOf(wanted)));
    }

    private static BigInteger digitsOf(BigInteger number) {
        return new BigDecimal(number).stripTrailingZeros().unscaledValue();
    }
}
