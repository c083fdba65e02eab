package io.millrace.query.internal.runtime;

import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonCursor;
import io.millrace.row.internal.convert.JsonStrings;
import java.math.RoundingMode;

/** One step of a path into JSON. A missing one gives NULL. */
public final class PathStep extends CallSite {
    private final JsonCursor cursor = new JsonCursor();
    private final JsonStrings strings = new JsonStrings();

    public PathStep(Context context) {
        super(context);
    }

    public Text member(Text json, Text key) {
        return orNull(cursor.member(json, key));
    }

    public Text element(Text json, long index) {
        return orNull(cursor.element(json, index));
    }

    /** The step is JSON: a key if it is a string, and else an index. */
    public Text either(Text json, Text step) {
        return step.isJsonString()
                ? member(json, scalars.content(site, step, strings))
                : element(json, scalars.rescale(site, step, 0, 0, RoundingMode.UNNECESSARY));
    }
}
