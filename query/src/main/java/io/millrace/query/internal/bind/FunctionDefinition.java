package io.millrace.query.internal.bind;

import java.util.Arrays;
import java.util.List;

/**
 * One function of the registry: all that the binder, {@code millrace functions} and the manual know of it.
 *
 * @param usage such as {@code lpad(text, length[, pad])} or {@code concat(x, ...)}, which gives the name and the number of
 *     arguments: brackets hold optional ones, and dots stand for any number more
 * @param description a sentence or two of plain text
 * @param aliases further names
 */
public record FunctionDefinition(
        Group group, String usage, String description, List<String> aliases, SqlFunction function) {

    /** The kinds of function, in the manual's order. */
    public enum Group {
        AGGREGATE("Aggregates"),
        WINDOW("Windows and rows"),
        ANALYTIC("Analytic functions"),
        MATH("Numbers"),
        TEXT("Text"),
        CONVERSION("Conversion and hashes"),
        TIME("Time"),
        CONDITIONAL("Conditions"),
        JSON("JSON"),
        ARRAY("Arrays"),
        USER("User-defined functions");

        private final String title;

        Group(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }

        public FunctionDefinition define(String usage, String description, SqlFunction function) {
            return new FunctionDefinition(this, usage, description, List.of(), function);
        }
    }

    public FunctionDefinition alsoNamed(String... names) {
        return new FunctionDefinition(group, usage, description, List.of(names), function);
    }

    public String name() {
        return usage.substring(0, usage.indexOf('('));
    }

    boolean takes(int arguments) {
        String list = usage.substring(usage.indexOf('(') + 1, usage.lastIndexOf(')'));
        return arguments >= count(list.split("\\[", -1)[0]) && (list.contains("...") || arguments <= count(list));
    }

    private static long count(String list) {
        return Arrays.stream(list.split("[,\\[\\] ]+", -1))
                .filter(part -> !part.isEmpty() && !part.equals("..."))
                .count();
    }
}
