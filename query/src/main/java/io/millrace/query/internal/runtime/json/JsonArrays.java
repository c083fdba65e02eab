package io.millrace.query.internal.runtime.json;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import io.millrace.row.internal.convert.JsonCursor;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Functions of JSON arrays, whose elements compare by value. Those that treat arrays as sets allocate. */
public final class JsonArrays extends CallSite {
    private final JsonCursor cursor = new JsonCursor();
    private final CanonicalJson keys = new CanonicalJson(this::mismatch);
    private final TextBuffer json = new TextBuffer(true);
    private final TextBuffer text = new TextBuffer(false);

    public JsonArrays(Context context) {
        super(context);
    }

    public long length(Text array) {
        return cursor.count(checked(array));
    }

    /** The value's position from 1, or 0 if it is absent. An empty value stands for null. */
    public long position(Text array, Text value) {
        keys.seek(value);
        cursor.open(checked(array));
        for (long position = 1; cursor.next(); position++) {
            if (keys.isSought(cursor.value())) {
                return position;
            }
        }
        return 0;
    }

    /** The array without the elements that equal the value. An empty value stands for null. */
    public Text remove(Text array, Text value) {
        keys.seek(value);
        json.clear().put('[');
        cursor.open(checked(array));
        while (cursor.next()) {
            if (!keys.isSought(cursor.value())) {
                keep(cursor.value());
            }
        }
        return json.put(']');
    }

    public Text join(Text array, Text separator) {
        text.clear();
        boolean first = true;
        cursor.open(checked(array));
        while (cursor.next()) {
            if (!cursor.value().isJsonNull()) {
                text.put(separator, 0, first ? 0 : separator.length()).put(scalars.content(site, cursor.value()));
                first = false;
            }
        }
        return text;
    }

    public Text distinct(Text array) {
        return kept(new HashSet<String>()::add, array);
    }

    public Text union(Text first, Text second) {
        return kept(new HashSet<String>()::add, first, second);
    }

    public Text intersect(Text first, Text second) {
        return kept(keysOf(second)::remove, first);
    }

    public Text except(Text first, Text second) {
        return kept(keysOf(second)::add, first);
    }

    private Text kept(Predicate<String> wanted, Text... arrays) {
        json.clear().put('[');
        for (Text array : arrays) {
            cursor.open(checked(array));
            while (cursor.next()) {
                if (wanted.test(keys.keyOf(cursor.value()))) {
                    keep(cursor.value());
                }
            }
        }
        return json.put(']');
    }

    private Set<String> keysOf(Text array) {
        Set<String> found = new HashSet<>();
        cursor.open(checked(array));
        while (cursor.next()) {
            found.add(keys.keyOf(cursor.value()));
        }
        return found;
    }

    private void keep(Text element) {
        if (json.length() > 1) {
            json.put(',');
        }
        json.put(element);
    }

    public Text checked(Text array) {
        if (!JsonCursor.isArray(array)) {
            throw mismatch("an array", array);
        }
        return array;
    }
}
