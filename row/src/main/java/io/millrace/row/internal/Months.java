package io.millrace.row.internal;

import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds months and their first days with no garbage. A month is counted from January of the year 0, and a day from 1970. */
public final class Months {
    /** The table covers the years of a TIMESTAMP, with a margin. */
    private static final int FIRST = 12 * 1676;

    private static final int END = 12 * 2265;

    private static final int[] FIRST_DAYS = IntStream.range(FIRST, END)
            .map(month -> (int) LocalDate.of(month / 12, month % 12 + 1, 1).toEpochDay())
            .toArray();

    private Months() {}

    public static int of(long day) {
        int found = Arrays.binarySearch(FIRST_DAYS, (int) day);
        return FIRST + (found >= 0 ? found : -found - 2);
    }

    /** The month's first day. Throws {@link ArithmeticException} outside the years 1676 to 2264. */
    public static long firstDay(long month) {
        if (month < FIRST || month >= END) {
            throw new ArithmeticException();
        }
        return FIRST_DAYS[(int) month - FIRST];
    }
}
