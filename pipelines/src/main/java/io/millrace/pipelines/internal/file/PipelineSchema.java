package io.millrace.pipelines.internal.file;

import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The JSON Schema of pipeline files: a fixed part, and the options of the installed connectors in its source and its sink. */
public final class PipelineSchema {
    private static final String BASE = "/io/millrace/pipelines/base.schema.json";

    /** What has no deeper parts than this is written on one line. */
    private static final int LINE_DEPTH = 2;

    static final SourcedJson JSON = withOptions(
            withOptions(parse(base()), "source", ConnectorFactory::sourceOptions),
            "sink",
            ConnectorFactory::sinkOptions);

    private PipelineSchema() {}

    public static String text() {
        return write(JSON, "") + "\n";
    }

    private static String base() {
        try (InputStream in = Objects.requireNonNull(PipelineSchema.class.getResourceAsStream(BASE))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static SourcedJson withOptions(
            SourcedJson schema, String definition, Function<ConnectorFactory, List<ConnectorOption<?>>> side) {
        String added = Connectors.options(side).entrySet().stream()
                .map(option -> SourcedJson.quote(option.getKey()) + ": " + property(option.getValue()))
                .collect(Collectors.joining(", ", "{", "}"));
        return extended(
                schema, List.of("$defs", definition, "properties"), parse(added).members());
    }

    /** Of the connectors that share an option, the first describes it, and each adds its choices. */
    private static String property(List<ConnectorOption<?>> declared) {
        ConnectorOption<?> first = declared.get(0);
        boolean isList = first.type() == ConnectorOption.Type.ARRAY;
        StringBuilder json =
                new StringBuilder("{\"type\": \"" + first.type().name().toLowerCase(Locale.ROOT)
                        + "\", \"description\": " + SourcedJson.quote(first.description()));
        json.append(isList ? ", \"items\": {\"type\": \"string\"}" : "");
        if (declared.stream().noneMatch(option -> option.choices().isEmpty())) {
            json.append(declared.stream()
                    .flatMap(option -> option.choices().stream())
                    .distinct()
                    .map(SourcedJson::quote)
                    .collect(Collectors.joining(", ", ", \"enum\": [", "]")));
        }
        first.example()
                .map(SourcedJson::quote)
                .ifPresent(
                        example -> json.append(", \"examples\": [" + (isList ? "[" + example + "]" : example) + "]"));
        return json + "}";
    }

    /** A copy with more members in the object that some keys lead to. */
    private static SourcedJson extended(SourcedJson object, List<String> keys, List<SourcedJson.Member> more) {
        List<SourcedJson.Member> members = new ArrayList<>(object.members());
        if (keys.isEmpty()) {
            more.stream()
                    .filter(member -> object.get(member.key().value()).isEmpty())
                    .forEach(members::add);
        } else {
            members.replaceAll(member -> member.key().value().equals(keys.get(0))
                    ? new SourcedJson.Member(member.key(), extended(member.value(), keys.subList(1, keys.size()), more))
                    : member);
        }
        return new SourcedJson(object.type(), object.text(), List.of(), members);
    }

    private static String write(SourcedJson json, String indent) {
        String inner = indent + "  ";
        boolean isObject = json.type() == SourcedJson.Type.OBJECT;
        if (!isObject && json.type() != SourcedJson.Type.ARRAY) {
            return json.type() == SourcedJson.Type.STRING
                    ? SourcedJson.quote(json.text().value())
                    : json.text().value();
        }
        List<String> parts = Stream.concat(
                        json.items().stream().map(item -> write(item, inner)),
                        json.members().stream()
                                .map(member ->
                                        SourcedJson.quote(member.key().value()) + ": " + write(member.value(), inner)))
                .toList();
        boolean isLine =
                !isObject || (depthOf(json) <= LINE_DEPTH && json.get("type").isPresent()) || depthOf(json) == 1;
        String body =
                isLine ? String.join(", ", parts) : "\n" + inner + String.join(",\n" + inner, parts) + "\n" + indent;
        return isObject ? "{" + body + "}" : "[" + body + "]";
    }

    /** How many levels of objects are nested in a value. */
    private static int depthOf(SourcedJson json) {
        return json.members().stream()
                .mapToInt(member -> 1 + depthOf(member.value()))
                .max()
                .orElse(0);
    }

    private static SourcedJson parse(String text) {
        return SourcedJson.parse(SourcedText.whole(text));
    }
}
