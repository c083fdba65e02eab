package io.millrace.query.internal.runtime.scalar;

import io.millrace.row.internal.Int128;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Formats numbers with a fixed number of places. It allocates. */
public final class NumberFormats extends ParsedArgumentSite<Integer> {
    private static final int MAX_PLACES = 100;

    private final TextBuffer out = new TextBuffer(false);

    public NumberFormats(Context context, ArgumentParser<Integer> parser) {
        super(context, parser);
    }

    public static Integer places(String pattern) {
        if (!pattern.matches("[0#,]*[0#](\\.[0#]{1," + MAX_PLACES + "})?")) {
            throw new BadArgumentException("a pattern like '0' or '0.00', of at most " + MAX_PLACES + " places");
        }
        return pattern.contains(".") ? pattern.length() - pattern.indexOf('.') - 1 : 0;
    }

    public Text format(long high, long low, int scale, Text pattern) {
        return formatted(Int128.toBigDecimal(high, low, scale), pattern, RoundingMode.HALF_UP);
    }

    public Text format(double value, Text pattern) {
        if (Double.isFinite(value)) {
            return formatted(new BigDecimal(value), pattern, RoundingMode.HALF_EVEN);
        }
        out.clear().putDouble(value);
        return out;
    }

    public Text format(Text value, Text pattern) {
        return scalars.parsesAsNumber(site, value) ? format(scalars.toDouble(site, value), pattern) : value;
    }

    private Text formatted(BigDecimal value, Text pattern, RoundingMode mode) {
        return out.clear().put(value.setScale(read(pattern), mode).toPlainString());
    }
}
