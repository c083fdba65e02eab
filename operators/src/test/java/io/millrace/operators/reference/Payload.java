package io.millrace.operators.reference;

import io.millrace.row.Row;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;

/**
 * The fields of a row beside its key. Each may be null.
 *
 * @param score a multiple of a quarter, so that sums are the same in any order; or, rarely, NaN
 * @param ratio a multiple of a tenth, so that they are not
 * @param huge two of the greatest overflow a sum, and so do two of the greatest of {@code wide}
 * @param digits text that is mostly numeric
 */
record Payload(
        String note,
        Long qty,
        BigDecimal price,
        Double score,
        Double ratio,
        Long huge,
        BigDecimal wide,
        String digits) {
    /** The note on which a user's function throws. */
    static final String POISON = "poison";

    /** The note of a row that a step's arguments leave out. */
    static final String SKIP = "skip";

    /** The quantity that removes a key from a table. */
    static final Long DELETE = -2L;

    private static final List<String> NOTES = List.of("", "a", "b", "né", "of sixteen bytes", "n".repeat(70));

    static Payload any(Random random) {
        int odd = random.nextInt(25);
        return new Payload(
                odd == 0 ? POISON : odd == 1 ? SKIP : orNull(random, NOTES.get(random.nextInt(NOTES.size()))),
                orNull(random, (long) random.nextInt(9) - 2),
                orNull(random, BigDecimal.valueOf(random.nextInt(2000) - 500, 2)),
                orNull(random, random.nextInt(100) == 0 ? Double.NaN : (random.nextInt(40) - 8) / 4.0),
                orNull(random, random.nextInt(100) / 10.0),
                orNull(random, (random.nextInt(4) - 1) / 2 * (1L << 62) - random.nextInt(2) * (random.nextLong() >> 3)),
                orNull(
                        random,
                        new BigDecimal("3e37")
                                .multiply(BigDecimal.valueOf(random.nextInt(4) - 1))
                                .setScale(0)),
                odd == 2 ? "many" : orNull(random, random.nextInt(20) + ".5"));
    }

    /** What a user's function calls. */
    static void check(Row row) {
        if (POISON.equals(noteOf(row))) {
            throw new IllegalStateException(POISON);
        }
    }

    static String noteOf(Row row) {
        return (String) row.value(row.schema().field("note"));
    }

    static long serialOf(Row row) {
        return (Long) row.value(row.schema().field("serial"));
    }

    boolean isPoison() {
        return POISON.equals(note);
    }

    private static <T> T orNull(Random random, T value) {
        return random.nextInt(7) == 0 ? null : value;
    }
}
