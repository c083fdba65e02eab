package io.millrace.connectors.weaviate.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a schema's rows become the objects of one collection. One thread at a time owns it. */
final class ObjectLayout {
    private final List<ObjectProperty> properties = new ArrayList<>();
    private final List<ObjectProperty> missing = new ArrayList<>();
    private final StringBuilder json = new StringBuilder();
    private final @Nullable Field vector;

    /** Empty for the collection's one vector with no name. */
    private final Optional<String> vectorName;

    /** The collection is as the server describes it, or a missing node for one that is to be made. It refuses what won't fit. */
    ObjectLayout(Schema schema, Optional<String> vectorField, JsonNode collection, String target) throws IOException {
        this.vector = find(schema, vectorField, target);
        if (vector != null && !(vector instanceof JsonField || vector instanceof StringField)) {
            throw new IOException("the vector of " + target + " can't be '" + vector.name() + "', which is a "
                    + vector.type() + ": name a field that holds a JSON array of numbers");
        }
        if (collection.at("/multiTenancyConfig/enabled").asBoolean()) {
            throw new IOException(
                    target + " has tenants, which this sink can't name: write to a collection that has none");
        }
        this.vectorName = vector == null ? Optional.empty() : vectorNameOf(vector.name(), collection, target);
        // The server takes no two properties whose names differ only in their case.
        Map<String, JsonNode> existing = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        collection
                .path("properties")
                .forEach(property -> existing.put(property.path("name").asText(), property));
        Map<String, Field> taken = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Field field : schema.fields()) {
            if (vector != null && field.index() == vector.index()) {
                continue;
            }
            String name = ObjectProperty.nameOf(field, target);
            Field other = taken.put(name, field);
            if (other != null) {
                throw new IOException(target + " would take the fields '" + other.name() + "' and '" + field.name()
                        + "' for one property: give one of them another name");
            }
            add(field, name, existing.get(name), target);
        }
    }

    /** The properties that the collection lacks. */
    List<ObjectProperty> missing() {
        return missing;
    }

    /** The members of an object, but for its class and its id. */
    String membersOf(Row row) {
        json.setLength(0);
        json.append("\"properties\":{");
        for (int i = 0; i < properties.size(); i++) {
            properties.get(i).append(row, i > 0 ? json.append(',') : json);
        }
        json.append('}');
        if (vector != null && !row.isNull(vector)) {
            String numbers = numbersOf(vector.name(), DocumentValues.textOf(row, vector));
            json.append(vectorName
                    .map(name -> ",\"vectors\":{" + JsonText.string(name) + ":" + numbers + "}")
                    .orElse(",\"vector\":" + numbers));
        }
        return json.toString();
    }

    private void add(Field field, String name, @Nullable JsonNode existing, String target) throws IOException {
        if (existing == null) {
            ObjectProperty added = new ObjectProperty(field, name, ObjectProperty.typeOf(field.type()), target);
            missing.add(added);
            properties.add(added);
        } else {
            properties.add(new ObjectProperty(
                    field,
                    existing.path("name").asText(),
                    existing.at("/dataType/0").asText(),
                    target));
        }
    }

    /** The server would refuse the whole request for one bad vector, and not say which. */
    private static String numbersOf(String name, String text) {
        StringJoiner numbers = new StringJoiner(",", "[", "]").setEmptyValue("");
        try (JsonParser parser = JsonText.FACTORY.createParser(text)) {
            JsonToken token = parser.nextToken() == JsonToken.START_ARRAY ? parser.nextToken() : null;
            for (;
                    token != null && token.isNumeric() && Float.isFinite(parser.getFloatValue());
                    token = parser.nextToken()) {
                numbers.add(parser.getText());
            }
            if (token == JsonToken.END_ARRAY && parser.nextToken() == null && numbers.length() > 0) {
                return numbers.toString();
            }
        } catch (IOException notJson) {
            throw noVector(name, text);
        }
        throw noVector(name, text);
    }

    private static BadRowException noVector(String name, String text) {
        return new BadRowException("its vector '" + name + "' is " + DocumentValues.shown(text)
                + ", which is no JSON array of one or more finite numbers");
    }

    private static Optional<String> vectorNameOf(String field, JsonNode collection, String target) throws IOException {
        List<String> names = collection.path("vectorConfig").properties().stream()
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        if (names.contains(field)) {
            return Optional.of(field);
        }
        if (names.isEmpty() || collection.hasNonNull("vectorIndexType")) {
            return Optional.empty();
        }
        if (names.size() > 1) {
            throw new IOException(target + " has the vectors " + String.join(", ", names) + ": give the field '" + field
                    + "' the name of one");
        }
        return Optional.of(names.get(0));
    }

    private static @Nullable Field find(Schema schema, Optional<String> name, String target) throws IOException {
        try {
            return name.map(schema::field).orElse(null);
        } catch (IllegalArgumentException e) {
            throw new IOException("can't find the vector field for " + target + ": " + e.getMessage(), e);
        }
    }
}
