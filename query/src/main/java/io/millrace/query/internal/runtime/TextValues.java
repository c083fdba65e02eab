package io.millrace.query.internal.runtime;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonStrings;
import io.millrace.row.internal.convert.NumberText;
import io.millrace.row.internal.convert.TimestampText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.List;

/**
 * Converts STRING and JSON values where they are used. One thread owns it. It allocates only for a bad row, and for a
 * number whose digits don't fit a long or whose exponent is extreme.
 */
public final class TextValues {
    static final int MAX_SHOWN_CHARS = 80;
    private static final int MAX_NUMBER_BYTES = 1000;
    private static final int LONG_DIGITS = 19;
    private static final Text TRUE = Text.of("true");
    private static final Text FALSE = Text.of("false");

    private final List<String> sites;
    private final ExactMath exact;
    private final NumberText number = new NumberText();
    private final TimestampText dateTime;
    private final JsonStrings strings = new JsonStrings();
    private final JsonStrings otherStrings = new JsonStrings();
    private final Int128 digits = new Int128();
    private int scale;

    TextValues(List<String> sites, ExactMath exact, ZoneId zone) {
        this.dateTime = new TimestampText(zone);
        this.sites = sites;
        this.exact = exact;
    }

    public double toDouble(int site, Text value) {
        return readNumber(site, value) && number.digits() != 0
                ? exact.toDouble(digits.high(), digits.low(), scale)
                : number.toDouble();
    }

    public long toTimestamp(int site, Text value) {
        long timeNs = timeOrInvalid(site, value);
        if (timeNs == TimestampText.INVALID) {
            throw mismatch(site, "a time like 2024-03-10T14:05:09Z", value);
        }
        return timeNs;
    }

    public boolean toBoolean(int site, Text json) {
        if (!isBoolean(json)) {
            throw mismatch(site, "true or false", json);
        }
        return json.sameBytes(TRUE);
    }

    /** Compares the number in a text with a BIGINT or DECIMAL, exactly. */
    public int compareNumber(int site, Text value, long high, long low, int otherScale) {
        return readNumber(site, value)
                ? exact.compare(digits.high(), digits.low(), scale, high, low, otherScale)
                : toBigDecimal(site, value).compareTo(Int128.toBigDecimal(high, low, otherScale));
    }

    /** Compares JSON with JSON or text, by the rule for the types that they turn out to hold. */
    public int compareJson(int site, Text a, Text b) {
        if (isText(a) && isText(b)) {
            return content(site, a, strings).compareBytes(content(site, b, otherStrings));
        }
        if (isBoolean(a) && isBoolean(b)) {
            return Boolean.compare(a.sameBytes(TRUE), b.sameBytes(TRUE));
        }
        if (isArray(a) && isArray(b) && (isEmpty(a) || isEmpty(b))) {
            return Boolean.compare(isEmpty(b), isEmpty(a));
        }
        if (!parsesAsNumber(site, a) || !parsesAsNumber(site, b)) {
            throw new BadRowException("'" + sites.get(site) + "' can't compare " + shown(a) + " with " + shown(b)
                    + ": give both sides one type");
        }
        return readNumber(site, b)
                ? compareNumber(site, a, digits.high(), digits.low(), scale)
                : toBigDecimal(site, a).compareTo(toBigDecimal(site, b));
    }

    /** Compares two texts as times if both are times, and otherwise as {@link #compareJson} does. */
    public int compareTimes(int site, Text a, Text b) {
        long firstNs = timeOrInvalid(site, a);
        long secondNs = timeOrInvalid(site, b);
        return firstNs == TimestampText.INVALID || secondNs == TimestampText.INVALID
                ? compareJson(site, a, b)
                : Long.compare(firstNs, secondNs);
    }

    /**
     * Whether two JSON values are the same string, the same number, or else the same text. It never fails for
     * well-formed JSON.
     */
    public boolean sameJson(int site, Text a, Text b) {
        if (a.sameBytes(b)) {
            return true;
        }
        boolean texts = a.isJsonString() && b.isJsonString();
        boolean numbers = !a.isJsonString() && !b.isJsonString() && parsesAsNumber(site, a) && parsesAsNumber(site, b);
        return (texts || numbers) && compareJson(site, a, b) == 0;
    }

    /** The number in a text, at another scale: see {@link ExactMath#rescale}. */
    public long rescale(int site, Text value, int precision, int newScale, RoundingMode mode) {
        return readNumber(site, value)
                ? exact.rescale(site, digits.high(), digits.low(), scale, precision, newScale, mode)
                : exact.rescale(site, toBigDecimal(site, value), precision, newScale, mode);
    }

    long timeOrInvalid(int site, Text value) {
        Text text = content(site, value, strings);
        return dateTime.parse(text.bytes(), text.offset(), text.length());
    }

    String sql(int site) {
        return sites.get(site);
    }

    /** What the last {@link #parsesAsNumber} read. */
    public NumberText number() {
        return number;
    }

    /** A JSON string's content, and any other text as it is. It is valid until the next call of any method here. */
    public Text content(int site, Text value) {
        return content(site, value, strings);
    }

    public boolean parsesAsNumber(int site, Text value) {
        Text text = content(site, value, strings);
        return number.parse(text.bytes(), text.offset(), text.length());
    }

    /** Parses a number, and returns whether {@link #digits} and {@link #scale} now hold it exactly. */
    private boolean readNumber(int site, Text value) {
        if (!parsesAsNumber(site, value)) {
            throw mismatch(site, "a number", value);
        }
        int exponent = number.exponent();
        scale = Math.max(0, -exponent);
        digits.set(number.digits());
        return !number.isTruncated()
                && scale <= FieldType.MAX_PRECISION
                && (exponent <= 0 || (exponent <= LONG_DIGITS && digits.scaleUp(exponent)));
    }

    private BigDecimal toBigDecimal(int site, Text value) {
        if (value.length() > MAX_NUMBER_BYTES) {
            throw mismatch(site, "a number of at most " + MAX_NUMBER_BYTES + " characters", value);
        }
        try {
            return new BigDecimal(content(site, value, strings).toString().trim());
        } catch (NumberFormatException e) {
            throw mismatch(site, "a number with a smaller exponent", value);
        }
    }

    public Text content(int site, Text value, JsonStrings reader) {
        Text text = value.isJsonString() ? reader.content(value) : value;
        if (text == null) {
            throw mismatch(site, "well-formed JSON", value);
        }
        return text;
    }

    private static boolean isText(Text value) {
        return !value.isJson() || value.isJsonString();
    }

    private static boolean isBoolean(Text value) {
        return value.isJson() && (value.sameBytes(TRUE) || value.sameBytes(FALSE));
    }

    BadRowException mismatch(int site, String wanted, Object value) {
        return new BadRowException("'" + sites.get(site) + "' needs " + wanted + ", but got " + shown(value)
                + ": fix the value, or filter such rows out first");
    }

    private static String shown(Object value) {
        String text = RowText.shorten(value.toString(), MAX_SHOWN_CHARS).replaceAll("\\p{Cc}", " ");
        return value instanceof Text string && !string.isJson() ? "'" + text + "'" : text;
    }

    private static boolean isArray(Text value) {
        return value.length() > 1 && value.byteAt(0) == '[';
    }

    private static boolean isEmpty(Text array) {
        int at = 1;
        while (at < array.length() - 1 && array.byteAt(at) <= ' ') {
            at++;
        }
        return array.byteAt(at) == ']';
    }
}
