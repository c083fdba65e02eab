package io.millrace.operators.reference;

import static io.millrace.operators.reference.Domain.BOOLEAN;
import static io.millrace.operators.reference.Domain.DECIMAL;
import static io.millrace.operators.reference.Domain.DENSE;
import static io.millrace.operators.reference.Domain.DOUBLE;
import static io.millrace.operators.reference.Domain.SCATTERED;
import static io.millrace.operators.reference.Domain.SYMBOL;
import static io.millrace.operators.reference.Domain.TEXT;
import static io.millrace.operators.reference.Domain.TIMESTAMP;
import static io.millrace.operators.reference.Domain.WIDE_DECIMAL;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** The fields that a step is keyed by. */
record KeyShape(List<Domain> fields) {
    static final List<KeyShape> ALL = List.of(
            of(),
            of(DENSE),
            of(SCATTERED),
            of(DOUBLE),
            of(BOOLEAN),
            of(TIMESTAMP),
            of(DECIMAL),
            of(WIDE_DECIMAL),
            of(SYMBOL),
            of(TEXT),
            of(DENSE, SYMBOL),
            of(TEXT, TEXT),
            of(SCATTERED, DOUBLE),
            of(BOOLEAN, WIDE_DECIMAL, TEXT),
            of(SYMBOL, DECIMAL, SYMBOL, BOOLEAN),
            of(DENSE, DENSE, DOUBLE, TIMESTAMP, SCATTERED),
            of(TEXT, DENSE, BOOLEAN, DOUBLE, SYMBOL, WIDE_DECIMAL, TIMESTAMP, TEXT));

    /** One of each family. */
    static final List<KeyShape> FEW = List.of(of(), of(SCATTERED), of(DOUBLE), of(TEXT), of(DENSE, SYMBOL));

    static KeyShape of(Domain... fields) {
        return new KeyShape(List.of(fields));
    }

    /** The canonical form of values that are one key. {@code Double.equals} already takes all NaNs for one. */
    static List<Object> canonical(List<Object> key) {
        return key.stream()
                .map(value -> Double.valueOf(-0.0).equals(value) ? (Object) 0.0 : value)
                .toList();
    }

    List<String> names() {
        return IntStream.range(0, fields.size()).mapToObj(i -> "k" + i).toList();
    }

    /** So many keys, or fewer if there are no more. Half of them differ from an earlier one in a single field. */
    List<List<Object>> keys(Random random, int count) {
        List<List<Object>> keys = new ArrayList<>();
        Set<List<Object>> seen = new HashSet<>();
        for (int tries = 0; keys.size() < count && tries < 20 * count; tries++) {
            List<Object> key = new ArrayList<>();
            if (keys.isEmpty() || fields.isEmpty() || random.nextBoolean()) {
                fields.forEach(field -> key.add(field.any(random, 2 * count)));
            } else {
                key.addAll(keys.get(random.nextInt(keys.size())));
                int field = random.nextInt(fields.size());
                key.set(field, fields.get(field).near(random, key.get(field), 2 * count));
            }
            if (seen.add(key.stream().map(KeyShape::bitsOf).toList())) {
                keys.add(key);
            }
        }
        return keys;
    }

    private static Object bitsOf(Object value) {
        return value instanceof Double number ? (Object) Double.doubleToRawLongBits(number) : value;
    }

    @Override
    public String toString() {
        return fields.toString();
    }
}
