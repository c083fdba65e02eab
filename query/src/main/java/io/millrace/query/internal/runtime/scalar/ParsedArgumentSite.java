package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A site with an {@link ArgumentParser}. An argument from a column is parsed again, which allocates, whenever it
 * differs from the last row's.
 */
public abstract class ParsedArgumentSite<T> extends CallSite {
    private final ArgumentParser<T> parser;
    private final TextBuffer lastText = new TextBuffer(false);
    private @Nullable T last;

    public ParsedArgumentSite(Context context, ArgumentParser<T> parser) {
        super(context);
        this.parser = parser;
        last = parser.literal();
    }

    public final T read(Text argument) {
        if (last != null && (parser.literal() != null || lastText.sameBytes(argument))) {
            return last;
        }
        try {
            T fresh = parser.reader().apply(argument.toString());
            lastText.clear().put(argument);
            last = fresh;
            return fresh;
        } catch (BadArgumentException invalid) {
            throw mismatch(invalid.wanted(), argument);
        }
    }
}
