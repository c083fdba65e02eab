package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Text;
import java.util.Arrays;
import java.util.Collection;

/** Looks a text up in a list of literals. */
public final class TextSet extends CallSite {
    private final Text[] sorted;

    /** The literals in order of their bytes. They are only read, so threads share them. */
    public static final class Values {
        private final Text[] sorted;

        private Values(Text[] sorted) {
            this.sorted = sorted;
        }

        public static Values of(Collection<String> texts) {
            return new Values(
                    texts.stream().map(Text::of).sorted(Text::compareBytes).toArray(Text[]::new));
        }
    }

    public TextSet(Context context, Values values) {
        super(context);
        this.sorted = values.sorted;
    }

    public boolean has(Text value) {
        return Arrays.binarySearch(sorted, value, Text::compareBytes) >= 0;
    }
}
