package io.millrace.query.internal.runtime;

import io.millrace.row.BadRowException;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Int128;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.EpochNumbers;
import io.millrace.row.internal.convert.JsonStrings;
import io.millrace.row.internal.convert.NumberText;
import io.millrace.row.internal.convert.ZoneConverter;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Base64;
import java.util.concurrent.TimeUnit;

/** Converts values from one type to another. It allocates for BYTES, to check JSON, and for numbers past 18 digits. */
public final class Casts extends CallSite {
    private static final long NS_PER_DAY = 86_400_000_000_000L;
    private static final Text[] TRUE = words("true", "t", "yes", "y", "1");
    private static final Text[] FALSE = words("false", "f", "no", "n", "0");

    private final TextBuffer text = new TextBuffer(false);
    private final TextBuffer json = new TextBuffer(true);
    private final Text textView = Text.view(false);
    private final Text jsonView = Text.view(true);
    private final JsonStrings strings = new JsonStrings();
    private final ZoneConverter zone = new ZoneConverter(zoneId);

    public Casts(Context context) {
        super(context);
    }

    public Text booleanText(boolean value, boolean asJson) {
        return buffer(asJson).put(value ? "true" : "false");
    }

    public Text decimalText(long high, long low, int scale, boolean asJson) {
        TextBuffer out = buffer(asJson);
        out.putDecimal(high, low, scale);
        return out;
    }

    public Text trimmedText(long high, long low, int scale, boolean asJson) {
        TextBuffer out = buffer(asJson);
        out.putTrimmed(high, low, scale);
        return out;
    }

    public Text doubleText(double value, boolean asJson) {
        TextBuffer out = buffer(asJson);
        if (asJson) {
            out.putJsonDouble(value);
        } else {
            out.putDouble(value);
        }
        return out;
    }

    /** Formats a time on the zone's wall clock, with its offset. */
    public Text timeText(long epochNs, boolean asJson) {
        long localNs = zone.toLocalNs(epochNs);
        text.clear().putTime(localNs, (int) TimeUnit.NANOSECONDS.toSeconds(localNs - epochNs));
        return asJson ? quoted(text) : text;
    }

    /** Formats BYTES as base64, as results do. */
    public Text bytesText(Text bytes, boolean asJson) {
        text.clear().put(Base64.getEncoder().encodeToString(bytes.toArray()));
        return asJson ? quoted(text) : text;
    }

    public Text quoted(Text string) {
        return json.clear().putQuoted(string);
    }

    /** A JSON string's content, and other JSON as it is written. */
    public Text unquoted(Text value) {
        return value.isJsonString() ? scalars.content(site, value, strings) : textView.slice(value, 0, value.length());
    }

    /** Like {@link #unquoted}, but a number is normalized to have no exponent and no trailing zeros in its fraction. */
    public Text keyText(Text value) {
        if (value.isJsonString() || !scalars.parsesAsNumber(site, value)) {
            return unquoted(value);
        }
        NumberText number = scalars.number();
        long digits = number.digits();
        int exponent = digits == 0 ? 0 : number.exponent();
        for (; exponent < 0 && digits % 10 == 0; exponent++) {
            digits /= 10;
        }
        if (number.isTruncated() || Math.abs(exponent) > FieldType.MAX_PRECISION) {
            return unquoted(value);
        }
        text.clear().putDecimal(digits >> 63, digits, Math.max(0, -exponent));
        for (; exponent > 0; exponent--) {
            text.put('0');
        }
        return text;
    }

    /** The same JSON, unless it is a string that would lose its spelling as a number, as 007, +4420 and 12E3 would. */
    public Text unlessCode(Text value) {
        if (value.isJsonString() && value.length() > 3) {
            boolean isCode = value.byteAt(1) == '+' || (value.byteAt(1) == '0' && value.byteAt(2) != '.');
            for (int at = 2; at < value.length() - 2; at++) {
                isCode |= (value.byteAt(at) | ' ') == 'e';
            }
            if (isCode && scalars.parsesAsNumber(site, value)) {
                throw mismatch("a plain number to join to a number, or a CAST of one key to the other's type", value);
            }
        }
        return value;
    }

    public Text keyJson(Text value) {
        return value.isJsonString() ? value : asJson(keyText(value));
    }

    /** Retypes a text as JSON, unchecked. */
    public Text asJson(Text value) {
        return jsonView.slice(value, 0, value.length());
    }

    public boolean toBoolean(Text value) {
        Text word = unquoted(value);
        if (isAny(word, TRUE) || isAny(word, FALSE)) {
            return isAny(word, TRUE);
        }
        throw mismatch("true or false", value);
    }

    /**  A precision of 0 stands for BIGINT. */
    public long rescale(long high, long low, int scale, int precision, int newScale, RoundingMode mode) {
        return exact.rescale(site, high, low, scale, precision, newScale, mode);
    }

    /** Rescales a DOUBLE by its shortest decimal digits, not its exact binary value. */
    public long rescale(double value, int precision, int newScale, RoundingMode mode) {
        if (Math.abs(value) < 0x1p63 && value == Math.rint(value)) {
            return rescale((long) value >> 63, (long) value, 0, precision, newScale, mode);
        }
        return rescale(doubleText(value, false), precision, newScale, mode);
    }

    public long rescale(Text value, int precision, int newScale, RoundingMode mode) {
        return scalars.rescale(site, value, precision, newScale, mode);
    }

    public long epochNs(long high, long low, int scale, long unitNs) {
        try {
            return EpochNumbers.fromDecimal(high, low, scale, unitNs);
        } catch (ArithmeticException e) {
            throw outOfRange(Int128.toBigDecimal(high, low, scale));
        }
    }

    public long epochNs(double units, long unitNs) {
        try {
            return EpochNumbers.fromDouble(units, unitNs);
        } catch (ArithmeticException e) {
            throw outOfRange(units);
        }
    }

    /** Converts text that holds a number of units, or a date and time. */
    public long epochNs(Text value, long unitNs) {
        if (!scalars.parsesAsNumber(site, value)) {
            return scalars.toTimestamp(site, value);
        }
        try {
            return EpochNumbers.fromDigits(
                    scalars.number().digits(), scalars.number().exponent(), unitNs);
        } catch (ArithmeticException e) {
            throw outOfRange(value);
        }
    }

    public long startOfDay(long epochNs) {
        long localNs = zone.toLocalNs(epochNs);
        return zone.toEpochNs(localNs - Math.floorMod(localNs, NS_PER_DAY));
    }

    private BadRowException outOfRange(Object value) {
        return mismatch("a time in the years 1678 to 2261", value);
    }

    private TextBuffer buffer(boolean asJson) {
        return (asJson ? json : text).clear();
    }

    private static boolean isAny(Text word, Text[] words) {
        for (Text each : words) {
            int same = 0;
            while (each.length() == word.length()
                    && same < word.length()
                    && Character.toLowerCase(word.byteAt(same)) == each.byteAt(same)) {
                same++;
            }
            if (same == each.length()) {
                return true;
            }
        }
        return false;
    }

    private static Text[] words(String... words) {
        return Arrays.stream(words).map(Text::of).toArray(Text[]::new);
    }
}
