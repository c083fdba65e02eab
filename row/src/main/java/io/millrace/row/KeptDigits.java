package io.millrace.row;

/**
 * The first or the last digits of a masked field, which its input keeps in clear as a STRING of their own. Other characters, such as spaces, are passed over.
 * They are NULL for a value of which fewer than {@link #MIN_HIDDEN} digits would stay hidden. Immutable.
 *
 * @param field the name of the field that holds them
 */
public record KeptDigits(String field, boolean areLast, int count) {
    /** The most digits that are kept of a value's start. */
    public static final int MAX_FIRST = 6;

    /** The most digits that are kept of a value's end. */
    public static final int MAX_LAST = 4;

    /** What the first six and the last four leave of a card's number of 13 digits. */
    public static final int MIN_HIDDEN = 3;

    /** Refuses more digits than may be kept. */
    public KeptDigits {
        int most = areLast ? MAX_LAST : MAX_FIRST;
        if (count < 1 || count > most) {
            throw new IllegalArgumentException("'" + field + "' would keep the " + (areLast ? "last " : "first ")
                    + count + " digits of a masked field: keep 1 to " + most);
        }
    }

    /** As SQL declares them. */
    @Override
    public String toString() {
        return "KEEP " + (areLast ? "LAST " : "FIRST ") + count + " AS " + field;
    }
}
