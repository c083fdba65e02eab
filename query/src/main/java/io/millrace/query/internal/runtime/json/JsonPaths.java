package io.millrace.query.internal.runtime.json;

import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.ParsedArgumentSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonCursor;
import java.math.RoundingMode;

/** Follows a path into JSON. A missing step gives NULL. */
public final class JsonPaths extends ParsedArgumentSite<JsonPath> {
    private final JsonCursor cursor = new JsonCursor();

    public JsonPaths(Context context, ArgumentParser<JsonPath> parser) {
        super(context, parser);
    }

    /** A path that is JSON may turn out to be an index. */
    public Text extract(Text json, Text path) {
        return orNull(
                path.isJson() && !path.isJsonString()
                        ? cursor.element(json, scalars.rescale(site, path, 0, 0, RoundingMode.UNNECESSARY))
                        : read(scalars.content(site, path)).follow(json, cursor));
    }
}
