package io.millrace.query.internal.runtime;

import io.millrace.row.BadRowException;
import io.millrace.row.internal.Text;
import java.time.ZoneId;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One place in a query at which a function is called, with the scratch space that it needs. Generated code calls its public
 * methods with arguments that are not NULL. A text that it returns is valid until its next call. One thread owns it.
 */
public abstract class CallSite {
    private static final Text NO_TEXT = Text.of("");

    /** The index of this place's SQL, which {@link #exact} and {@link #scalars} take for their messages. */
    protected final int site;

    protected final ExactMath exact;
    protected final TextValues scalars;
    protected final ZoneId zoneId;

    private boolean gaveNull;

    /** What every site of one generated class shares, and the index of this one's SQL. */
    public record Context(int site, ExactMath exact, TextValues scalars, ZoneId zoneId) {}

    /**
     * Makes the sites of one kind. Two are equal where their types and settings are.
     *
     * @param settings all that the maker has captured, such as a pattern's text
     */
    public record Maker(Class<? extends CallSite> type, Object settings, Function<Context, ? extends CallSite> maker) {
        public static <S extends CallSite> Maker of(Class<S> type, Function<Context, S> maker) {
            return new Maker(type, "", maker);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Maker that && type == that.type && settings.equals(that.settings);
        }

        @Override
        public int hashCode() {
            return 31 * type.hashCode() + settings.hashCode();
        }
    }

    protected CallSite(Context context) {
        site = context.site;
        exact = context.exact;
        scalars = context.scalars;
        zoneId = context.zoneId;
    }

    /** Whether the last call's result was NULL. Generated code asks once after each call. */
    public final boolean gaveNull() {
        boolean was = gaveNull;
        gaveNull = false;
        return was;
    }

    /** Wraps a result that may be null, and records that for {@link #gaveNull}. */
    protected final Text orNull(@Nullable Text text) {
        gaveNull = text == null;
        return text == null ? NO_TEXT : text;
    }

    /** The bad-row exception for an argument that is not what the function needs. */
    protected final BadRowException mismatch(String wanted, Object value) {
        return scalars.mismatch(site, wanted, value);
    }
}
