package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.TimestampText;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Looks a number up in a list of exact literals, by the rules of {@code =}. */
public final class NumberSet extends CallSite {
    private static final int WORDS = 3;

    private final long[] words;

    /** The high bits, low bits and scale of each literal. They are only read, so threads share them. */
    public static final class Values {
        private final long[] words;

        private Values(long[] words) {
            this.words = words;
        }

        public static Values of(List<BigDecimal> ascending) {
            return new Values(ascending.stream()
                    .flatMapToLong(value -> LongStream.of(
                            value.unscaledValue().shiftRight(Long.SIZE).longValue(),
                            value.unscaledValue().longValue(),
                            value.scale()))
                    .toArray());
        }
    }

    public NumberSet(Context context, Values values) {
        super(context);
        this.words = values.words;
    }

    public boolean has(long high, long low, int scale) {
        int from = 0;
        for (int to = words.length / WORDS; from < to; ) {
            int middle = (from + to) >>> 1;
            int at = middle * WORDS;
            int order = exact.compare(high, low, scale, words[at], words[at + 1], (int) words[at + 2]);
            if (order == 0) {
                return true;
            }
            from = order > 0 ? middle + 1 : from;
            to = order < 0 ? middle : to;
        }
        return false;
    }

    public boolean has(double value) {
        return search(value, null);
    }

    public boolean has(Text value) {
        return search(0, value);
    }

    /** Looks up date-time text, where the literals are epoch nanoseconds. */
    public boolean hasTime(Text value) {
        long timeNs = scalars.timeOrInvalid(site, value);
        return timeNs != TimestampText.INVALID && has(timeNs >> 63, timeNs, 0);
    }

    private boolean search(double number, @Nullable Text text) {
        int from = 0;
        for (int to = words.length / WORDS; from < to; ) {
            int middle = (from + to) >>> 1;
            int at = middle * WORDS;
            int order = text == null
                    ? exact.compareDouble(number, words[at], words[at + 1], (int) words[at + 2])
                    : scalars.compareNumber(site, text, words[at], words[at + 1], (int) words[at + 2]);
            if (order == 0) {
                return true;
            }
            from = order > 0 ? middle + 1 : from;
            to = order < 0 ? middle : to;
        }
        return false;
    }
}
