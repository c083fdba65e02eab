package io.millrace.engine.tooling;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A step's name, taken apart. Journals store only the name. In a pipe or a pipeline file it is {@code NODE/KIND}, then {@code @LOAD} for a
 * step that holds one load of a table, then {@code -NUMBER} from the second of its kind on. Immutable.
 *
 * @param name the whole name
 * @param node the id of the node that the step belongs to; the whole name if that has no slash
 * @param kind such as {@code window}; empty for a node's own input or sink
 * @param isOfTableLoad whether it is a table's input or holds that table's rows, and so is new each time the table is loaded
 */
public record StepId(String name, String node, String kind, boolean isOfTableLoad) {
    private static final Pattern NAME =
            Pattern.compile("(?s)(?<node>[^/]*?)(?:/(?:.*/)?(?<kind>[^/]*?)(?<load>@\\d+)?(?:-\\d+)?)?");

    /** Reads any name. */
    public static StepId of(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw new IllegalStateException("every name matches, but not '" + name + "'");
        }
        return new StepId(
                name,
                parts.group("node"),
                Objects.requireNonNullElse(parts.group("kind"), ""),
                parts.group("load") != null);
    }

    @Override
    public String toString() {
        return name;
    }
}
