package io.millrace.connectors.files.internal.cell;

import io.millrace.row.FieldType;

/** What a sample shows of one column's numbers under one decimal mark, and the type that follows from it. */
public final class NumberSample {
    /** What to advise for money of which no number has been read. */
    public static final FieldType USUAL = FieldType.number(18, 9);

    /** The digits of a long, within which a NUMBER is quickest. */
    private static final int QUICK_DIGITS = 19;

    private static final int USUAL_SCALE = 9;
    private static final int SPARE_PLACES = 3;
    private static final int SPARE_WHOLE_DIGITS = 2;

    /** A double keeps any number of this many digits. */
    private static final int DOUBLE_DIGITS = 15;

    /** As many as money has, down to a wei. */
    private static final int MAX_PLACES = 18;

    private int count;
    private int wholeDigits;
    private int places;
    private boolean fraction;
    private boolean allIntegers = true;
    private boolean allDoubtful = true;
    private boolean allHeldByDoubles = true;
    private boolean computed;
    private boolean code;
    private boolean quantity;

    /** What was sampled. */
    public enum Extent {
        FILE,
        /** A pipe's first row. It says nothing of later places, so a NUMBER gets as many as money has. */
        PIPE,
        /** The first row of a topic or of a program's own stream. Only a number that a DOUBLE may not hold makes a NUMBER. */
        FEED
    }

    /** Takes the number that has just been parsed. */
    public void add(CellNumber number) {
        count++;
        int ownPlaces = number.places();
        wholeDigits = Math.max(wholeDigits, number.wholeDigits());
        places = Math.max(places, ownPlaces);
        fraction |= number.hasFraction();
        allIntegers &= number.isInteger();
        allDoubtful &= number.isDoubtful();
        code |= number.looksLikeCode();
        quantity |= number.isNegative() || (!number.isInteger() && !number.looksLikeCode());
        if (number.wholeDigits() + ownPlaces > DOUBLE_DIGITS) {
            allHeldByDoubles = allHeldByDoubles && number.isHeldBy(number.toDouble());
            computed |= ownPlaces > USUAL_SCALE && number.significantDigits() >= DOUBLE_DIGITS;
        }
    }

    /** The same for a plain number of up to 15 digits and 9 places, which tells nothing more. */
    void add(PlainNumber number) {
        count++;
        wholeDigits = Math.max(wholeDigits, number.wholeDigits());
        places = Math.max(places, number.usedPlaces());
        fraction |= number.places() > 0;
        allIntegers &= number.places() == 0;
        allDoubtful = false;
        quantity |= number.places() > 0 || number.isNegative();
    }

    static boolean isUsual(PlainNumber number) {
        return number.places() <= USUAL_SCALE && number.wholeDigits() + number.places() <= DOUBLE_DIGITS;
    }

    int count() {
        return count;
    }

    boolean hasFraction() {
        return fraction;
    }

    boolean isAllDoubtful() {
        return allDoubtful;
    }

    /** Whether a fraction, a minus or a signed exponent shows that the column holds no codes. */
    boolean isQuantity() {
        return quantity;
    }

    /** Whether it has a value such as +4420 or 12E3, and nothing to show that this is a number. */
    boolean isCodes() {
        return code && !quantity;
    }

    /**
     * A NUMBER, with room for more digits and places than the sample shows. It is a DOUBLE for what a program computed in doubles.
     * Integers that are too long for a NUMBER get the given type.
     */
    public FieldType type(Extent extent, FieldType tooLong) {
        if (allIntegers && wholeDigits > FieldType.MAX_PRECISION) {
            return tooLong;
        }
        boolean isLong = (allIntegers && wholeDigits >= DOUBLE_DIGITS) || !allHeldByDoubles;
        int quickScale = Math.min(USUAL_SCALE, Math.max(0, QUICK_DIGITS - wholeDigits) / SPARE_PLACES * SPARE_PLACES);
        int scale = places == 0
                ? quickScale
                : Math.max(quickScale, (places + 2 * SPARE_PLACES - 1) / SPARE_PLACES * SPARE_PLACES);
        if (extent == Extent.PIPE && scale >= USUAL_SCALE) {
            scale = Math.max(scale, MAX_PLACES);
        }
        int digits = Math.max(1, wholeDigits) + scale;
        boolean fits = places <= MAX_PLACES && digits <= FieldType.MAX_PRECISION;
        boolean isFloating = extent == Extent.FEED || computed || (!allIntegers && wholeDigits > QUICK_DIGITS);
        return fits && (isLong || !isFloating)
                ? FieldType.number(Math.min(FieldType.MAX_PRECISION, digits + SPARE_WHOLE_DIGITS), scale)
                : FieldType.INFERRED_DOUBLE;
    }
}
