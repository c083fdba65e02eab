package io.millrace.pipelines.internal.document;

import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks JSON against the part of JSON Schema that the schema of pipeline files uses, and words each mismatch for people. It accepts what can't be
 * misread: another letter case or underscores in a key or a choice, null or blank text for a setting that is left out, a number in quotes,
 * and one value for a list of one.
 */
public final class JsonSchemaCheck {
    private final SourcedJson root;
    private final Consumer<Mismatch> mismatches;
    private final List<SourcedJson> unchecked;
    private final List<String> keys;

    /** A fault, and the keys that lead to it. */
    public record Mismatch(List<String> keys, ValidationException fault) {
        /** The innermost key on the way to the wrong value, or empty if there is none. */
        public String setting() {
            return keys.isEmpty() ? "" : keys.get(keys.size() - 1);
        }
    }

    public JsonSchemaCheck(SourcedJson root, Consumer<Mismatch> mismatches) {
        this(root, mismatches, List.of(), List.of());
    }

    private JsonSchemaCheck(
            SourcedJson root, Consumer<Mismatch> mismatches, List<SourcedJson> unchecked, List<String> keys) {
        this.root = root;
        this.mismatches = mismatches;
        this.unchecked = unchecked;
        this.keys = keys;
    }

    /** The value with the schema's own forms, and without the parts that don't fit. Empty if it doesn't fit itself. */
    public Optional<SourcedJson> check(SourcedJson value, String name, SourcedJson given) {
        SourcedJson schema = resolved(given);
        if (unchecked.contains(schema)) {
            return Optional.of(value);
        }
        List<SourcedJson> choices = list(schema, "anyOf");
        if (!choices.isEmpty()) {
            return check(
                    value,
                    name,
                    choices.stream()
                            .filter(choice -> takes(resolved(choice), value))
                            .findFirst()
                            .orElse(choices.get(choices.size() - 1)));
        }
        List<String> types = words(schema, "type");
        if (!takes(schema, value)) {
            if (types.contains("array") && value.type() == SourcedJson.Type.STRING) {
                return check(
                        new SourcedJson(SourcedJson.Type.ARRAY, value.text(), List.of(value), List.of()), name, schema);
            }
            return refuse(
                    value.text(),
                    name + " is " + describe(value) + ": give "
                            + types.stream().map(JsonSchemaCheck::article).collect(Collectors.joining(" or ")));
        }
        return switch (value.type()) {
            case OBJECT -> Optional.of(object(value, name, schema));
            case ARRAY -> array(value, name, schema);
            default -> scalar(value, name, schema);
        };
    }

    /** One that leaves the values of a definition as they are, for the caller to check one by one. */
    public JsonSchemaCheck without(String definition) {
        return new JsonSchemaCheck(root, mismatches, List.of(definition(definition)), keys);
    }

    /** One of the schema's definitions. */
    public SourcedJson definition(String name) {
        return root.get("$defs").flatMap(all -> all.get(name)).orElseThrow();
    }

    /** The known name that this one is but for letter case and underscores. */
    public static Optional<String> knownName(String name, Collection<String> known) {
        return known.stream()
                .filter(each -> each.replace("_", "").equalsIgnoreCase(name.replace("_", "")))
                .findFirst();
    }

    private JsonSchemaCheck within(String key) {
        return new JsonSchemaCheck(
                root,
                mismatches,
                unchecked,
                Stream.concat(keys.stream(), Stream.of(key)).toList());
    }

    private SourcedJson resolved(SourcedJson schema) {
        return schema.get("$ref")
                .map(path -> definition(path.text().value().replaceFirst(".*/", "")))
                .orElse(schema);
    }

    private static boolean takes(SourcedJson schema, SourcedJson value) {
        List<String> types = words(schema, "type");
        return types.contains(value.type().name().toLowerCase(Locale.ROOT))
                || (types.contains("integer") && value.text().value().matches("-?\\d{1,18}"))
                || (types.contains("number") && value.text().value().matches("\\d{1,18}(\\.\\d{1,18})?"));
    }

    private SourcedJson object(SourcedJson value, String name, SourcedJson schema) {
        Optional<SourcedJson> properties = schema.get("properties");
        List<String> known = properties.stream()
                .flatMap(all -> all.members().stream())
                .map(member -> member.key().value())
                .toList();
        Optional<SourcedJson> others =
                schema.get("additionalProperties").filter(each -> each.type() == SourcedJson.Type.OBJECT);
        Set<String> seen = new HashSet<>();
        List<SourcedJson.Member> fitting = new ArrayList<>();
        for (SourcedJson.Member member : value.members()) {
            String written = member.key().value();
            SourcedText key = member.key().with(knownName(written, known).orElse(written));
            Optional<SourcedJson> own =
                    properties.flatMap(all -> all.get(key.value())).or(() -> others);
            JsonSchemaCheck inner = within(key.value());
            if (own.isEmpty()) {
                inner.refuse(
                        key,
                        name + " has no setting " + Span.quote(written) + ". "
                                + Suggestions.hint(written, known, "settings"));
            } else if (isGiven(member.value()) && !seen.add(key.value())) {
                inner.refuse(key, Span.quote(written) + " is given twice: keep one");
            } else if (isGiven(member.value())) {
                inner.check(member.value(), Span.quote(key.value()), own.get())
                        .ifPresent(checked -> fitting.add(new SourcedJson.Member(key, checked)));
            }
        }
        for (String required : words(schema, "required")) {
            if (!seen.contains(required)) {
                Optional<SourcedJson> example =
                        properties.flatMap(all -> all.get(required)).flatMap(own -> own.get("examples"));
                within(required)
                        .refuse(
                                value.text(),
                                name + " needs '" + required + "'"
                                        + example.map(all -> ", such as "
                                                        + describe(all.items()
                                                                .get(0)
                                                                .asList()
                                                                .get(0)))
                                                .orElse(""));
            }
        }
        return new SourcedJson(SourcedJson.Type.OBJECT, value.text(), List.of(), fitting);
    }

    private Optional<SourcedJson> array(SourcedJson value, String name, SourcedJson schema) {
        int size = value.items().size();
        if (size < number(schema, "minItems").orElse(0.0)) {
            return refuse(value.text(), name + " is empty: give at least one");
        }
        Optional<SourcedJson> most = schema.get("maxItems")
                .filter(limit -> size > Integer.parseInt(limit.text().value()));
        if (most.isPresent()) {
            return refuse(
                    value.text(),
                    name + " has " + size + " entries, past the limit of "
                            + most.get().text().value() + ": split the pipeline");
        }
        Optional<SourcedJson> each = schema.get("items");
        return Optional.of(new SourcedJson(
                SourcedJson.Type.ARRAY,
                value.text(),
                value.items().stream()
                        .flatMap(item -> check(item, "an entry of " + name, each.orElseThrow()).stream())
                        .toList(),
                List.of()));
    }

    private Optional<SourcedJson> scalar(SourcedJson value, String name, SourcedJson schema) {
        String text = value.text().value();
        List<String> choices = words(schema, "enum");
        if (!choices.isEmpty()) {
            return knownName(text, choices)
                    .map(chosen -> new SourcedJson(value.type(), value.text().with(chosen), List.of(), List.of()))
                    .or(() -> refuse(
                            value.text(),
                            name + " can't be " + describe(value) + ": give one of " + String.join(", ", choices)));
        }
        boolean fits = words(schema, "pattern").stream().allMatch(text::matches);
        if (!fits) {
            return refuse(
                    value.text(),
                    name + " can't be " + describe(value) + ". " + String.join("", words(schema, "description")));
        }
        if (number(schema, "minimum")
                        .filter(least -> Double.parseDouble(text) < least)
                        .isPresent()
                || number(schema, "maximum")
                        .filter(most -> Double.parseDouble(text) > most)
                        .isPresent()) {
            return refuse(
                    value.text(),
                    name + " can't be " + text + ": give "
                            + words(schema, "minimum").get(0) + " to "
                            + words(schema, "maximum").get(0));
        }
        return Optional.of(value);
    }

    private Optional<SourcedJson> refuse(SourcedText where, String problem) {
        mismatches.accept(new Mismatch(keys, new ValidationException(where, problem)));
        return Optional.empty();
    }

    private static boolean isGiven(SourcedJson value) {
        return value.type() != SourcedJson.Type.NULL
                && !(value.type() == SourcedJson.Type.STRING && value.text().length() == 0);
    }

    private static List<SourcedJson> list(SourcedJson schema, String keyword) {
        return schema.get(keyword).map(SourcedJson::asList).orElse(List.of());
    }

    private static List<String> words(SourcedJson schema, String keyword) {
        return list(schema, keyword).stream().map(word -> word.text().value()).toList();
    }

    private static Optional<Double> number(SourcedJson schema, String keyword) {
        return schema.get(keyword).map(value -> Double.valueOf(value.text().value()));
    }

    private static String describe(SourcedJson value) {
        return switch (value.type()) {
            case STRING -> Span.quote(value.text().value());
            case NUMBER, BOOLEAN -> value.text().value();
            default -> article(value.type().name().toLowerCase(Locale.ROOT));
        };
    }

    private static String article(String type) {
        return switch (type) {
            case "string" -> "text in quotes";
            case "boolean" -> "true or false";
            case "integer" -> "a whole number";
            case "array" -> "a list";
            case "object" -> "an object";
            case "number" -> "a number";
            default -> type;
        };
    }
}
