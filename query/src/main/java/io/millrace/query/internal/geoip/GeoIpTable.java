package io.millrace.query.internal.geoip;

import io.millrace.row.FieldType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** One value of a MaxMind file for every address, with each distinct value decoded and stored once. Immutable. */
public final class GeoIpTable {
    /** So many records are looked through for the paths that a message suggests. */
    private static final int SAMPLED_RECORDS = 1000;

    final AddressTree tree;

    /** For each value a BIGINT, a DOUBLE's bits, 1 for TRUE, or the offset of its text in the high half and the length in the low. */
    final long[] values;

    final byte[] texts;

    /** Some of the paths that the file has. */
    final Set<String> paths = new TreeSet<>();

    private final FieldType type;
    private int sampled;

    GeoIpTable(MaxMindFile file, RecordPaths wanted) throws IOException {
        Map<Object, Integer> numbers = new LinkedHashMap<>();
        this.tree = file.treeOf(record -> {
            if (sampled++ < SAMPLED_RECORDS) {
                RecordPaths.collect(record, "", paths);
            }
            Object value = wanted.valueIn(record);
            return value == null ? -1 : numbers.computeIfAbsent(value, unused -> numbers.size());
        });
        this.type = typeOf(numbers.keySet());
        ByteArrayOutputStream allTexts = new ByteArrayOutputStream();
        this.values = numbers.keySet().stream()
                .mapToLong(value -> encode(value, allTexts))
                .toArray();
        this.texts = allTexts.toByteArray();
    }

    public FieldType type() {
        return type;
    }

    private long encode(Object value, ByteArrayOutputStream allTexts) {
        return switch (type.kind()) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case BIGINT -> ((Number) value).longValue();
            case DOUBLE -> Double.doubleToRawLongBits(((Number) value).doubleValue());
            default -> {
                long offset = allTexts.size();
                allTexts.writeBytes(value.toString().getBytes(StandardCharsets.UTF_8));
                yield offset << Integer.SIZE | (allTexts.size() - offset);
            }
        };
    }

    /** Values that no one type holds exactly are text. */
    private static FieldType typeOf(Set<Object> all) {
        if (all.stream().allMatch(Boolean.class::isInstance)) {
            return FieldType.BOOLEAN;
        }
        if (all.stream().allMatch(value -> isWhole(value, Long.SIZE))) {
            return FieldType.BIGINT;
        }
        return all.stream().allMatch(value -> value instanceof Double || value instanceof Float || isWhole(value, 53))
                ? FieldType.DOUBLE
                : FieldType.STRING;
    }

    private static boolean isWhole(Object value, int bits) {
        return value instanceof Integer
                || value instanceof Long
                || (value instanceof BigInteger big && big.bitLength() < bits);
    }
}
