package io.millrace.connectors.files.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.millrace.connectors.files.internal.ReadSettings;
import io.millrace.connectors.files.internal.RecordText;
import io.millrace.connectors.files.internal.cell.RecordCells;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.files.internal.text.Quoting;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses an input's record as one JSON object, into its keys and a cell for each. */
final class JsonRecordParser {
    private static final Pattern COMMENT = Pattern.compile("\\s*(?://|/\\*|#)");
    private static final Pattern PARSER_ADVICE = Pattern.compile(
            " \\((?:start marker|for \\w+ starting|not recognized as one|consider enabling).*|: enable `.*",
            Pattern.DOTALL);
    private static final Pattern LAST_COMMA = Pattern.compile(",\\s*[}\\]]");

    private final RecordText input;
    private final int maxRowBytes;
    private final Quoting quoting;
    private final RecordCells cells = new RecordCells();
    private final List<String> keys = new ArrayList<>();

    JsonRecordParser(RecordText input, ReadSettings settings) {
        this.input = input;
        this.maxRowBytes = settings.maxRowBytes();
        this.quoting = settings.quoting();
    }

    RecordCells cells() {
        return cells;
    }

    List<String> keys() {
        return keys;
    }

    /** Null if the record is an object; otherwise what is wrong with it, and the fix. */
    @Nullable
    Diagnostic parse() throws IOException {
        if (input.isTooLong()) {
            return FileMessages.tooLong(maxRowBytes);
        }
        cells.clear();
        keys.clear();
        try (JsonParser parser = JsonText.FACTORY.createParser(input.chars(), input.start(), objectChars())) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return FileMessages.badRow(quoting.quote(input.text())
                        + " is not a JSON object: write each row as {\"name\": value, ...}");
            }
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                keys.add(key);
                if (!addValue(parser)) {
                    return FileMessages.badRow("the value of " + quoting.quoteKey(key)
                            + " holds half of a surrogate pair, which is no character: correct its escapes");
                }
            }
            return parser.nextToken() == null
                    ? null
                    : FileMessages.badRow("more follows the JSON object: put each object on a line of its own");
        } catch (StreamConstraintsException e) {
            return FileMessages.badRow("the JSON is past the limit of " + JsonText.MAX_DEPTH
                    + " levels of nesting, or of " + JsonText.MAX_NUMBER_CHARS
                    + " digits in a number: flatten it, or write the number as a string");
        } catch (JsonProcessingException e) {
            return invalid(e);
        }
    }

    /** Lines that were cut from an array keep its comma. */
    private int objectChars() {
        char[] chars = input.chars();
        int last = input.start() + input.length() - 1;
        boolean comma = input.length() > 1 && chars[last] == ',' && chars[last - 1] == '}';
        return input.length() - (comma ? 1 : 0);
    }

    private boolean addValue(JsonParser parser) throws IOException {
        JsonToken token = parser.nextToken();
        if (token.isStructStart()) {
            return addNested(parser);
        }
        RecordCells.Kind kind = switch (token) {
            case VALUE_STRING -> RecordCells.Kind.STRING;
            case VALUE_TRUE, VALUE_FALSE -> RecordCells.Kind.BOOLEAN;
            case VALUE_NULL -> RecordCells.Kind.NULL;
            default -> RecordCells.Kind.NUMBER;
        };
        return cells.add(kind, parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
    }

    /** Most feeds are compact already, and their text is taken as it stands once the parser has checked it. */
    private boolean addNested(JsonParser parser) throws IOException {
        int from = input.start() + (int) parser.currentLocation().getCharOffset() - 1;
        boolean compact = true;
        for (int depth = 1; depth > 0; ) {
            JsonToken token = parser.nextToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            compact &= token != JsonToken.VALUE_NUMBER_FLOAT || !parser.isNaN();
        }
        int to = input.start() + (int) parser.currentLocation().getCharOffset();
        char[] chars = input.chars();
        for (int at = from; at < to && compact; at++) {
            compact = chars[at] > ' ' && chars[at] != '\\';
        }
        return compact
                ? cells.add(RecordCells.Kind.NESTED, chars, from, to - from)
                : cells.add(RecordCells.Kind.NESTED, JsonText.valid(new String(chars, from, to - from)));
    }

    private Diagnostic invalid(JsonProcessingException failure) {
        String text = input.text();
        Diagnostic fence = FileMessages.codeFence(text, quoting);
        if (fence != null) {
            return fence;
        }
        if (COMMENT.matcher(text).lookingAt()) {
            return FileMessages.badRow(quoting.quote(text) + " is a comment, and JSON has none: remove the line");
        }
        if (text.contains("\0")) {
            return FileMessages.badRow(
                    "the row holds NUL bytes",
                    Remedy.of("remove them"),
                    FileRemedies.ENCODING.advise("name the file's encoding, such as", "UTF-16LE"));
        }
        int at = failure.getLocation() == null ? 0 : (int) failure.getLocation().getCharOffset();
        if (quoting == Quoting.HIDDEN) {
            return FileMessages.badRow(
                    "the JSON is not valid at character " + (at + 1) + ". Correct the row, or remove it");
        }
        int shownFrom = Math.max(0, Math.min(text.length(), at) - 20);
        String reason = PARSER_ADVICE.matcher(failure.getOriginalMessage()).replaceFirst("");
        if (LAST_COMMA
                .matcher(text)
                .region(Math.max(0, text.lastIndexOf(',', at)), text.length())
                .lookingAt()) {
            reason = "nothing follows a comma";
        }
        return FileMessages.badRow("the JSON is not valid at character " + (at + 1) + ", near "
                + quoting.quote(text.substring(shownFrom)) + ": " + FileMessages.printable(reason)
                + ". Correct the row, or remove it");
    }
}
