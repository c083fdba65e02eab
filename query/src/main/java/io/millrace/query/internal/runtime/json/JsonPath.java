package io.millrace.query.internal.runtime.json;

import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.convert.JsonCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The steps of a path such as {@code $.a[0]['x y']}. Immutable. */
public final class JsonPath {
    private static final Pattern STEP = Pattern.compile(
            "\\.?\\[ *(?:#?(-\\d{1,18})|(\\d{1,18})|'([^']*)'|\"([^\"]*)\") *]|\\.\"([^\"]*)\"|\\.([^.\\[]+)");

    private final List<Step> steps;

    /** An object's key or, if that is null, an array's index. */
    private record Step(@Nullable Text key, long index) {}

    private JsonPath(List<Step> steps) {
        this.steps = steps;
    }

    public static JsonPath parse(String path) {
        boolean rooted = path.equals("$") || path.startsWith("$.") || path.startsWith("$[");
        String rest = rooted ? path.substring(1) : path.startsWith(".") ? path : "." + path;
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(rest);
        for (int at = 0; at < rest.length(); at = step.end()) {
            if (!step.region(at, rest.length()).lookingAt() || step.group().equals(".*")) {
                throw new BadArgumentException("a path like $.a[0].b or $['x y'], with no wildcard");
            }
            int group = 1;
            while (step.group(group) == null) {
                group++;
            }
            String text = step.group(group);
            steps.add(group <= 2 ? new Step(null, Long.parseLong(text)) : new Step(Text.of(text), 0));
        }
        return new JsonPath(steps);
    }

    @Nullable
    Text follow(Text json, JsonCursor cursor) {
        Text value = json;
        for (int i = 0; i < steps.size() && value != null; i++) {
            Step step = steps.get(i);
            value = step.key == null ? cursor.element(value, step.index) : cursor.member(value, step.key);
        }
        return value;
    }
}
