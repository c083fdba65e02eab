package io.millrace.connectors.files.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.Quoting;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;

/** Looks in a sample for the nested keys that a query uses. Its memory grows with the paths, not with the sample. */
final class ExpectedPaths {
    private static final int MAX_SIBLINGS = 200;
    private static final int MAX_SIBLING_CHARS = 128;

    private final List<List<String>> paths;
    private final Step root = new Step();

    ExpectedPaths(List<List<String>> expected) {
        paths = expected.stream().filter(path -> path.size() > 1).toList();
        for (List<String> path : paths) {
            Step step = root;
            for (String key : path) {
                step = step.next.computeIfAbsent(key, unused -> new Step());
            }
        }
    }

    void observe(String key, RecordCells cells, int cell) throws IOException {
        Step step = root.next.get(key);
        if (step == null) {
            return;
        }
        step.seen = true;
        if (cells.kind(cell) == RecordCells.Kind.NESTED && !isAllSeenBelow(step)) {
            try (JsonParser parser = JsonText.FACTORY.createParser(cells.text(cell))) {
                walk(step, parser);
            }
        }
    }

    /** Gives each path that was not found below a key that was, with a sentence on what stood there instead. */
    void forEachAbsent(Quoting quoting, BiConsumer<String, String> pathAndHint) {
        for (List<String> path : paths) {
            Step found = root;
            int depth = 0;
            while (depth < path.size() && found.below(path.get(depth)).seen) {
                found = found.below(path.get(depth++));
            }
            if (depth > 0 && depth < path.size()) {
                String parent = FileMessages.quote(String.join(".", path.subList(0, depth)));
                pathAndHint.accept(
                        String.join(".", path),
                        found.keys.isEmpty()
                                ? "There are no keys in " + parent + "."
                                : quoting.hintAtKeys(path.get(depth), found.keys, "keys in " + parent));
            }
        }
    }

    private static boolean isAllSeenBelow(Step step) {
        for (Step next : step.next.values()) {
            if (!next.seen || !isAllSeenBelow(next)) {
                return false;
            }
        }
        return true;
    }

    /** Takes the parser's next value, which stands at this step. */
    private static void walk(Step step, JsonParser parser) throws IOException {
        step.seen = true;
        if (parser.nextToken() != JsonToken.START_OBJECT || step.next.isEmpty()) {
            parser.skipChildren();
            return;
        }
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            if (step.keys.size() < MAX_SIBLINGS && key.length() <= MAX_SIBLING_CHARS) {
                step.keys.add(key);
            }
            Step below = step.next.get(key);
            if (below != null) {
                walk(below, parser);
            } else {
                parser.nextToken();
                parser.skipChildren();
            }
        }
    }

    private static final class Step {
        final Map<String, Step> next = new HashMap<>();
        final Set<String> keys = new LinkedHashSet<>();
        boolean seen;

        Step below(String key) {
            return Objects.requireNonNull(next.get(key));
        }
    }
}
