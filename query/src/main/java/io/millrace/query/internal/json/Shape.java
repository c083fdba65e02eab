package io.millrace.query.internal.json;

import io.millrace.query.internal.flow.Fault;
import io.millrace.query.internal.flow.Text;
import io.millrace.query.internal.syntax.Span;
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
 * Holds JSON to the part of JSON Schema that the schema of pipeline files uses, and words each misfit for people. It lets pass what can't be
 * misread: another letter case or underscores in a key or a choice, null or blank text for a setting that is left out, a number in quotes,
 * and one value for a list of one.
 */
public final class Shape {
    private final Json root;
    private final Consumer<Misfit> misfits;
    private final List<Json> unchecked;
    private final List<String> keys;

    /** A fault, and the keys that lead to it. */
    public record Misfit(List<String> keys, Fault fault) {
        /** The innermost key, or empty. */
        public String setting() {
            return keys.isEmpty() ? "" : keys.get(keys.size() - 1);
        }
    }

    public Shape(Json root, Consumer<Misfit> misfits) {
        this(root, misfits, List.of(), List.of());
    }

    private Shape(Json root, Consumer<Misfit> misfits, List<Json> unchecked, List<String> keys) {
        this.root = root;
        this.misfits = misfits;
        this.unchecked = unchecked;
        this.keys = keys;
    }

    /** The value with the schema's own spellings, and without the parts that don't fit. Empty if it doesn't fit itself. */
    public Optional<Json> check(Json value, String name, Json given) {
        Json schema = resolved(given);
        if (unchecked.contains(schema)) {
            return Optional.of(value);
        }
        List<Json> choices = list(schema, "anyOf");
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
            if (types.contains("array") && value.type() == Json.Type.STRING) {
                return check(new Json(Json.Type.ARRAY, value.text(), List.of(value), List.of()), name, schema);
            }
            return refuse(
                    value.text(),
                    name + " is " + spell(value) + ": give "
                            + types.stream().map(Shape::article).collect(Collectors.joining(" or ")));
        }
        return switch (value.type()) {
            case OBJECT -> Optional.of(object(value, name, schema));
            case ARRAY -> array(value, name, schema);
            default -> scalar(value, name, schema);
        };
    }

    /** One that leaves the values of a definition as they are, for the caller to check one by one. */
    public Shape without(String definition) {
        return new Shape(root, misfits, List.of(definition(definition)), keys);
    }

    /** One of the schema's definitions. */
    public Json definition(String name) {
        return root.get("$defs").flatMap(all -> all.get(name)).orElseThrow();
    }

    /** The known name that this one is but for letter case and underscores. */
    public static Optional<String> spelling(String name, Collection<String> known) {
        return known.stream()
                .filter(each -> each.equalsIgnoreCase(name.replace("_", "")))
                .findFirst();
    }

    private Shape within(String key) {
        return new Shape(
                root,
                misfits,
                unchecked,
                Stream.concat(keys.stream(), Stream.of(key)).toList());
    }

    private Json resolved(Json schema) {
        return schema.get("$ref")
                .map(path -> definition(path.text().value().replaceFirst(".*/", "")))
                .orElse(schema);
    }

    private static boolean takes(Json schema, Json value) {
        List<String> types = words(schema, "type");
        return types.contains(value.type().name().toLowerCase(Locale.ROOT))
                || (types.contains("integer") && value.text().value().matches("-?\\d{1,18}"))
                || (types.contains("number") && value.text().value().matches("\\d{1,18}(\\.\\d{1,18})?"));
    }

    private Json object(Json value, String name, Json schema) {
        Optional<Json> properties = schema.get("properties");
        List<String> known = properties.stream()
                .flatMap(all -> all.members().stream())
                .map(member -> member.key().value())
                .toList();
        Optional<Json> others = schema.get("additionalProperties").filter(each -> each.type() == Json.Type.OBJECT);
        Set<String> seen = new HashSet<>();
        List<Json.Member> fitting = new ArrayList<>();
        for (Json.Member member : value.members()) {
            String written = member.key().value();
            Text key = member.key().with(spelling(written, known).orElse(written));
            Optional<Json> own = properties.flatMap(all -> all.get(key.value())).or(() -> others);
            Shape inner = within(key.value());
            if (own.isEmpty()) {
                inner.refuse(
                        key,
                        name + " has no setting " + Span.quote(written) + ". "
                                + Suggestions.hint(written, known, "settings"));
            } else if (isGiven(member.value()) && !seen.add(key.value())) {
                inner.refuse(key, Span.quote(written) + " is given twice: keep one");
            } else if (isGiven(member.value())) {
                inner.check(member.value(), Span.quote(key.value()), own.get())
                        .ifPresent(checked -> fitting.add(new Json.Member(key, checked)));
            }
        }
        for (String required : words(schema, "required")) {
            if (!seen.contains(required)) {
                Optional<Json> example =
                        properties.flatMap(all -> all.get(required)).flatMap(own -> own.get("examples"));
                within(required)
                        .refuse(
                                value.text(),
                                name + " needs '" + required + "'"
                                        + example.map(all -> ", such as "
                                                        + spell(all.items()
                                                                .get(0)
                                                                .asList()
                                                                .get(0)))
                                                .orElse(""));
            }
        }
        return new Json(Json.Type.OBJECT, value.text(), List.of(), fitting);
    }

    private Optional<Json> array(Json value, String name, Json schema) {
        int size = value.items().size();
        if (size < number(schema, "minItems").orElse(0.0)) {
            return refuse(value.text(), name + " is empty: give at least one");
        }
        Optional<Json> most = schema.get("maxItems")
                .filter(limit -> size > Integer.parseInt(limit.text().value()));
        if (most.isPresent()) {
            return refuse(
                    value.text(),
                    name + " has " + size + " entries, past the limit of "
                            + most.get().text().value() + ": split the pipeline");
        }
        Optional<Json> each = schema.get("items");
        return Optional.of(new Json(
                Json.Type.ARRAY,
                value.text(),
                value.items().stream()
                        .flatMap(item -> check(item, "an entry of " + name, each.orElseThrow()).stream())
                        .toList(),
                List.of()));
    }

    private Optional<Json> scalar(Json value, String name, Json schema) {
        String text = value.text().value();
        List<String> choices = words(schema, "enum");
        if (!choices.isEmpty()) {
            return spelling(text, choices)
                    .map(chosen -> new Json(value.type(), value.text().with(chosen), List.of(), List.of()))
                    .or(() -> refuse(
                            value.text(),
                            name + " can't be " + spell(value) + ": give one of " + String.join(", ", choices)));
        }
        boolean fits = words(schema, "pattern").stream().allMatch(text::matches);
        if (!fits) {
            return refuse(
                    value.text(),
                    name + " can't be " + spell(value) + ". " + String.join("", words(schema, "description")));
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

    private Optional<Json> refuse(Text where, String problem) {
        misfits.accept(new Misfit(keys, new Fault(where, problem)));
        return Optional.empty();
    }

    private static boolean isGiven(Json value) {
        return value.type() != Json.Type.NULL
                && !(value.type() == Json.Type.STRING && value.text().length() == 0);
    }

    private static List<Json> list(Json schema, String keyword) {
        return schema.get(keyword).map(Json::asList).orElse(List.of());
    }

    private static List<String> words(Json schema, String keyword) {
        return list(schema, keyword).stream().map(word -> word.text().value()).toList();
    }

    private static Optional<Double> number(Json schema, String keyword) {
        return schema.get(keyword).map(value -> Double.valueOf(value.text().value()));
    }

    private static String spell(Json value) {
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
