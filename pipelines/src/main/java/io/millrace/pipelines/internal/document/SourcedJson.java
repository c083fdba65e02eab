package io.millrace.pipelines.internal.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.millrace.query.internal.syntax.ValidationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A JSON value that knows where it stands. Immutable.
 *
 * @param text a string's content, a number's or a Boolean's form, or else an empty text at the value's start
 */
public record SourcedJson(Type type, SourcedText text, List<SourcedJson> items, List<Member> members) {
    private static final int MAX_DEPTH = 32;

    /** People write comments and last commas into such files, and neither can be misread. */
    private static final JsonFactory PARSERS = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    /** The types of JSON values, as JSON Schema names them. */
    public enum Type {
        OBJECT,
        ARRAY,
        STRING,
        NUMBER,
        BOOLEAN,
        NULL
    }

    /** An object's entry. */
    public record Member(SourcedText key, SourcedJson value) {}

    /** Throws a {@link ValidationException} for what is not one JSON value. */
    public static SourcedJson parse(SourcedText source) {
        try (JsonParser parser = PARSERS.createParser(source.value())) {
            if (parser.nextToken() == null) {
                throw new ValidationException(source, "the file is empty: write a JSON object");
            }
            SourcedJson value = read(parser, source, 0);
            if (parser.nextToken() != null) {
                throw new ValidationException(
                        here(parser, source), "more text follows the JSON value: keep one object in a file");
            }
            return value;
        } catch (JsonProcessingException e) {
            long at = e.getLocation() == null
                    ? 0
                    : Math.max(0, Math.min(e.getLocation().getCharOffset(), source.length()));
            throw new ValidationException(
                    source.slice((int) at, (int) at),
                    "this is not JSON: "
                            + e.getOriginalMessage()
                                    .replaceFirst("(?s) ?\\((for \\w+ starting|start marker) at .*|: enable .*", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    public Optional<SourcedJson> get(String key) {
        return members.stream()
                .filter(member -> member.key.value().equals(key))
                .map(Member::value)
                .findFirst();
    }

    /** An array's items, or else the value alone. */
    public List<SourcedJson> asList() {
        return type == Type.ARRAY ? items : List.of(this);
    }

    private static SourcedJson read(JsonParser parser, SourcedText source, int depth) throws IOException {
        SourcedText start = here(parser, source);
        if (depth > MAX_DEPTH) {
            throw new ValidationException(
                    start, "the JSON is nested more than " + MAX_DEPTH + " deep, which no pipeline is");
        }
        List<SourcedJson> items = new ArrayList<>();
        List<Member> members = new ArrayList<>();
        JsonToken token = parser.currentToken();
        while (token == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(read(parser, source, depth + 1));
        }
        while (token == JsonToken.START_OBJECT && parser.nextToken() != JsonToken.END_OBJECT) {
            SourcedText key = string(parser, source);
            parser.nextToken();
            members.add(new Member(key, read(parser, source, depth + 1)));
        }
        return switch (token) {
            case START_ARRAY -> new SourcedJson(Type.ARRAY, start, items, members);
            case START_OBJECT -> new SourcedJson(Type.OBJECT, start, items, members);
            case VALUE_STRING -> new SourcedJson(Type.STRING, string(parser, source), items, members);
            case VALUE_NULL -> new SourcedJson(Type.NULL, start, items, members);
            default ->
                new SourcedJson(
                        token.isBoolean() ? Type.BOOLEAN : Type.NUMBER, start.with(parser.getText()), items, members);
        };
    }

    private static SourcedText here(JsonParser parser, SourcedText source) {
        int at = (int) parser.currentTokenLocation().getCharOffset();
        return source.slice(at, at);
    }

    /** Each char stands where it, or its escape, does. */
    private static SourcedText string(JsonParser parser, SourcedText source) throws IOException {
        int at = (int) parser.currentTokenLocation().getCharOffset() + 1;
        String value = parser.getText();
        int[] offsets = new int[value.length() + 1];
        for (int i = 0; i < value.length(); i++) {
            offsets[i] = source.offsetAt(at);
            at += source.charAt(at) != '\\' ? 1 : source.charAt(at + 1) == 'u' ? 6 : 2;
        }
        offsets[value.length()] = source.offsetAt(at);
        return source.derived(value, offsets);
    }
}
