package io.millrace.connectors.api;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * An option of a source or a sink. It becomes a setting in pipeline files and their JSON Schema, a field of the console's forms and, if it has
 * a flag, an option of the command. Connectors that use one name must give it one type. Immutable: each method gives a changed copy.
 *
 * @param <T> the type of its value
 */
public final class ConnectorOption<T> {
    /** The fields that identify a sink's rows. */
    public static final ConnectorOption<List<String>> KEY = list(
                    "key",
                    "The fields that key a topic's messages, or that a table's rows or an index's documents are found by.")
            .example("symbol")
            .flag(
                    "--key",
                    "FIELD",
                    "The results' fields that key a topic's messages, or that a table or an index is upserted by.");

    /** Millrace sets it for a sink whose rows are lines of text, as {@code echo} gives them. A connector doesn't declare it. */
    public static final ConnectorOption<Boolean> PLAIN_TEXT = bool("plain", "The rows are lines of text.");

    /** Its type in a pipeline file, as JSON Schema names it. */
    public enum Type {
        /** Text. */
        STRING,
        /** True or false. */
        BOOLEAN,
        /** A whole number. */
        INTEGER,
        /** A list of texts. */
        ARRAY
    }

    private final String name;
    private final Type type;
    private final String description;
    /** Takes what a message calls the option, and its values. */
    private final BiFunction<String, List<String>, T> parser;

    private final Details details;

    private record Details(
            List<String> choices,
            Optional<String> example,
            Optional<CommandFlag> flag,
            Optional<String> need,
            Optional<String> misuse) {}

    private ConnectorOption(
            String name, Type type, String description, BiFunction<String, List<String>, T> parser, Details details) {
        this.name = name;
        this.type = type;
        this.description = description;
        this.parser = parser;
        this.details = details;
    }

    /** An option that takes any text. Its name is in camel case, and its description is a sentence or two. */
    public static ConnectorOption<String> text(String name, String description) {
        return of(name, Type.STRING, description, List.of(), (shown, values) -> values.get(0));
    }

    /** An option that takes one of some lower-case words, in any letter case. */
    public static ConnectorOption<String> choice(String name, String description, String... choices) {
        List<String> words = List.of(choices);
        return of(
                name,
                Type.STRING,
                description,
                words,
                (shown, values) -> oneOf(
                        shown, values.get(0), words.stream().collect(Collectors.toMap(word -> word, word -> word))));
    }

    /** An option that is true or false. */
    public static ConnectorOption<Boolean> bool(String name, String description) {
        return of(
                name,
                Type.BOOLEAN,
                description,
                List.of(),
                (shown, values) -> oneOf(shown, values.get(0), Map.of("true", true, "false", false)));
    }

    /** An option that takes a whole number. */
    public static ConnectorOption<Long> integer(String name, String description) {
        return of(name, Type.INTEGER, description, List.of(), (shown, values) -> {
            if (!values.get(0).matches("-?\\d{1,18}")) {
                throw new IllegalArgumentException(shown + " can't be '" + values.get(0) + "': give a whole number");
            }
            return Long.valueOf(values.get(0));
        });
    }

    /** An option that takes several texts. Its flag takes them with commas between. */
    public static ConnectorOption<List<String>> list(String name, String description) {
        return of(
                name,
                Type.ARRAY,
                description,
                List.of(),
                (shown, values) -> values.stream().map(String::strip).toList());
    }

    /**
     * What a word stands for, in any letter case. It serves the parameters of an address too.
     *
     * @throws IllegalArgumentException for any other word, with a message that names the option and lists the known ones
     */
    public static <V> V oneOf(String option, String word, Map<String, V> known) {
        V chosen = known.get(word.toLowerCase(Locale.ROOT));
        if (chosen == null) {
            throw new IllegalArgumentException(option + " can't be '" + word + "': give one of "
                    + String.join(", ", new TreeSet<>(known.keySet())));
        }
        return chosen;
    }

    /**
     * With a parser of its own. That takes what the user calls the option, and one text. For a bad text it throws {@link
     * IllegalArgumentException}, with a message that starts with the former.
     */
    public <V> ConnectorOption<V> parsedBy(BiFunction<String, String, V> own) {
        return new ConnectorOption<>(
                name, type, description, (shown, values) -> own.apply(shown, values.get(0)), details);
    }

    /** With a value, or an entry of a list, for forms and messages to show. */
    public ConnectorOption<T> example(String value) {
        return with(new Details(details.choices, Optional.of(value), details.flag, details.need, details.misuse));
    }

    /** With an option of the command. That of a server's source takes {@code NAME=VALUE}, where NAME is an input's. */
    public ConnectorOption<T> flag(String flag, String label, String help) {
        Optional<CommandFlag> given = Optional.of(new CommandFlag(flag, label, help));
        return with(new Details(details.choices, details.example, given, details.need, details.misuse));
    }

    /** Makes it required. The message says what is missing, and Millrace adds how to give it. */
    public ConnectorOption<T> required(String message) {
        return with(new Details(details.choices, details.example, details.flag, Optional.of(message), details.misuse));
    }

    /** With a message of its own for when it is given to a connector that lacks it. In that, {@code %s} stands for the address. */
    public ConnectorOption<T> ifMisused(String message) {
        return with(new Details(details.choices, details.example, details.flag, details.need, Optional.of(message)));
    }

    /** Its name in a pipeline file. */
    public String name() {
        return name;
    }

    /** The type of its value in a pipeline file. */
    public Type type() {
        return type;
    }

    /** What editors and forms say of it. */
    public String description() {
        return description;
    }

    /** The words that it takes; none if it is no choice. */
    public List<String> choices() {
        return details.choices;
    }

    /** An example of a value, for forms and messages. */
    public Optional<String> example() {
        return details.example;
    }

    /** The command-line flag that sets it, if it has one. */
    public Optional<CommandFlag> flag() {
        return details.flag;
    }

    /** The message for when it is missing; empty if it may be. */
    public Optional<String> required() {
        return details.need;
    }

    /** Its own message for when it is given to a connector that lacks it. */
    public Optional<String> ifMisused() {
        return details.misuse;
    }

    /**
     * The value that its flag was given. The command asks before it passes the texts on, since {@link Endpoint#get} names the setting.
     *
     * @throws IllegalArgumentException for a bad value, with a message that names the flag
     */
    public T parseFlag(List<String> values) {
        return parser.apply(details.flag.map(CommandFlag::name).orElse(name), values);
    }

    T parse(List<String> values) {
        return parser.apply("'" + name + "'", values);
    }

    private ConnectorOption<T> with(Details changed) {
        return new ConnectorOption<>(name, type, description, parser, changed);
    }

    private static <V> ConnectorOption<V> of(
            String name,
            Type type,
            String description,
            List<String> choices,
            BiFunction<String, List<String>, V> parser) {
        Details plain = new Details(choices, Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
        return new ConnectorOption<>(name, type, description, parser, plain);
    }
}
