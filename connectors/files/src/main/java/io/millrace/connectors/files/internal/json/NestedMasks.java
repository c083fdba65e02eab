package io.millrace.connectors.files.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Moves the values of masked fields with names such as {@code payment.card} out of the JSON fields that hold them, and into those fields. One
 * thread owns it.
 */
public final class NestedMasks {
    private final Map<String, StringField> masked = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<JsonField> holders = new ArrayList<>();
    private final StringBuilder rest = new StringBuilder();

    public NestedMasks(Schema schema) {
        for (Field field : schema.fields()) {
            if (field.type().isMasked()) {
                masked.put(field.name(), (StringField) field);
            }
        }
        for (Field field : schema.fields()) {
            if (field instanceof JsonField json && leadsToMask(field.name())) {
                holders.add(json);
            }
        }
    }

    /** Whether a name is that of a key within the value that a path leads to. */
    public static boolean liesIn(String name, String path) {
        return name.length() > path.length()
                && name.charAt(path.length()) == '.'
                && name.regionMatches(true, 0, path, 0, path.length());
    }

    /** The first key of a name, if it has several. */
    public static Optional<String> rootOf(String name) {
        return name.indexOf('.') > 0 ? Optional.of(name.substring(0, name.indexOf('.'))) : Optional.empty();
    }

    /** Throws {@link BadRowException}, which doesn't say where the row is, if the way to a masked key is not through objects. */
    public void lift(RowWriter row) throws IOException {
        for (int i = 0; i < holders.size(); i++) {
            JsonField holder = holders.get(i);
            if (!row.isNull(holder)) {
                String json = row.get(holder).toString();
                rest.setLength(0);
                try (JsonParser parser = JsonText.FACTORY.createParser(json)) {
                    parser.nextToken();
                    descend(json, parser, holder.name(), row);
                }
                row.set(holder, rest.toString());
            }
        }
    }

    private void descend(String json, JsonParser parser, String path, RowWriter row) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            rest.append("null");
            return;
        }
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new BadRowException(
                    FileMessages.badRow(
                            FileMessages.quote(path) + " is no JSON object, so the masked key in it can't be found",
                            Remedy.of("correct it"),
                            FileRemedies.declaring("mask all of it with", path, FieldType.MASKED_STRING)),
                    "");
        }
        int start = rest.append('{').length();
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            String member = path + "." + key;
            JsonToken token = parser.nextToken();
            StringField field = masked.get(member);
            if (field != null) {
                row.set(
                        field,
                        token == JsonToken.VALUE_NULL
                                ? null
                                : token.isScalarValue() ? parser.getText() : written(json, parser));
                continue;
            }
            rest.append(rest.length() > start ? "," : "")
                    .append(JsonText.string(key))
                    .append(':');
            if (leadsToMask(member)) {
                descend(json, parser, member, row);
            } else {
                rest.append(written(json, parser));
            }
        }
        rest.append('}');
    }

    /** Takes the parser's value, and gives its text as it stands. */
    private static String written(String json, JsonParser parser) throws IOException {
        if (parser.currentToken().isScalarValue()) {
            return parser.currentToken() == JsonToken.VALUE_STRING
                    ? JsonText.string(parser.getText())
                    : parser.getText();
        }
        int from = (int) parser.currentLocation().getCharOffset() - 1;
        return json.substring(
                from, (int) parser.skipChildren().currentLocation().getCharOffset());
    }

    private boolean leadsToMask(String path) {
        return masked.keySet().stream().anyMatch(name -> liesIn(name, path));
    }
}
