package io.millrace.query.internal.runtime.scalar;

import io.millrace.query.internal.runtime.Site;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import org.jspecify.annotations.Nullable;

/** A site with a {@link Setting}. One from a column is read again, which allocates, when it differs from the last row's. */
public abstract class SettingSite<T> extends Site {
    private final Setting<T> setting;
    private final TextBuffer lastText = new TextBuffer(false);
    private @Nullable T last;

    SettingSite(Context context, Setting<T> setting) {
        super(context);
        this.setting = setting;
        last = setting.literal();
    }

    final T read(Text argument) {
        if (last != null && (setting.literal() != null || lastText.sameBytes(argument))) {
            return last;
        }
        try {
            T fresh = setting.reader().apply(argument.toString());
            lastText.clear().put(argument);
            last = fresh;
            return fresh;
        } catch (Unfit unfit) {
            throw misfit(unfit.wanted(), argument);
        }
    }
}
