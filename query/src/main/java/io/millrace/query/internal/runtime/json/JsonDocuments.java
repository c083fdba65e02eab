package io.millrace.query.internal.runtime.json;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonCursor;
import io.millrace.row.internal.convert.JsonStrings;
import java.util.Arrays;
import java.util.Locale;

/** Functions of whole JSON values, and of texts that hold one. */
public final class JsonDocuments extends CallSite {
    private static final Text INVALID = Text.of("invalid");
    private static final Text[] TYPE_NAMES = Arrays.stream(JsonType.values())
            .map(type -> Text.of(type.name().toLowerCase(Locale.ROOT)))
            .toArray(Text[]::new);

    private final JsonSyntax syntax = new JsonSyntax();
    private final JsonCursor cursor = new JsonCursor();
    private final JsonStrings strings = new JsonStrings();
    private final Text view = Text.view(false);

    public JsonDocuments(Context context) {
        super(context);
    }

    public Text parse(Text text) {
        Text json = syntax.compact(text);
        if (json == null) {
            throw mismatch(JsonSyntax.WANTED, text);
        }
        return json;
    }

    /** The object or array that a JSON string holds, and any other value as it is. */
    public Text unwrap(Text json) {
        Text content = json.isJsonString() ? strings.content(json) : null;
        Text inner = content == null ? null : syntax.compact(content);
        return inner != null && JsonType.of(inner).hasMembers() ? inner : json;
    }

    public Text format(Text json) {
        Text compact = parse(json);
        return view.slice(compact, 0, compact.length());
    }

    public boolean isValid(Text text) {
        return syntax.compact(text) != null;
    }

    @SuppressWarnings("EnumOrdinal")
    public Text type(Text value) {
        Text json = value.isJson() ? unwrap(value) : syntax.compact(value);
        return json == null ? INVALID : TYPE_NAMES[JsonType.of(json).ordinal()];
    }

    public long members(Text json) {
        if (!JsonType.of(json).hasMembers()) {
            throw mismatch("an array or an object", json);
        }
        return cursor.count(json);
    }

    /** The members of an array or object, and the bytes of any other value's text. */
    public long length(Text json) {
        return JsonType.of(json).hasMembers()
                ? cursor.count(json)
                : scalars.content(site, json).length();
    }

    public Text unlessNumber(Text json) {
        return orNull(JsonType.of(json) == JsonType.NUMBER ? null : json);
    }
}
