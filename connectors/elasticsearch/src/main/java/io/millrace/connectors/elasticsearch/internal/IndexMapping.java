package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The mapping that a schema's fields get. A server that is left to guess takes a price of 101 for a whole number. */
final class IndexMapping {
    /** A document's source can't have these. */
    private static final Set<String> METADATA = Set.of(
            "_id",
            "_index",
            "_source",
            "_routing",
            "_version",
            "_seq_no",
            "_primary_term",
            "_type",
            "_ignored",
            "_field_names",
            "_nested_path",
            "_data_stream_timestamp",
            "_tier");

    private static final int LONG_DIGITS = 18;
    private static final int DOUBLE_DIGITS = 15;

    /** The most characters that surely fit the 32,766 bytes of a term. */
    private static final int MAX_KEYWORD_CHARS = 8191;

    private static final String TEMPLATES = "dynamic_templates";

    /** What a part of JSON is mapped as, by what the server takes its first value for. A later one may have a fraction, or be no date. */
    private static final SortedMap<String, FieldType> PARTS = new TreeMap<>(Map.of(
            "long",
            FieldType.decimal(LONG_DIGITS, 1),
            "double",
            FieldType.decimal(LONG_DIGITS, 1),
            "string",
            FieldType.STRING,
            "date",
            FieldType.STRING));

    private IndexMapping() {}

    /** The fields of a document's source. A field {@code _id} that is the whole key is the document's id alone. */
    static List<Field> storedFields(Schema schema, List<String> key, String target) throws IOException {
        List<Field> fields = new ArrayList<>(schema.fields());
        if (key.size() == 1 && schema.field(key.get(0)).name().equals("_id")) {
            fields.remove(schema.field(key.get(0)).index());
        }
        for (Field field : fields) {
            String name = field.name();
            if (METADATA.contains(name) || Arrays.stream(name.split("\\.", -1)).anyMatch(String::isBlank)) {
                throw new IOException(target + " can't have a field named '" + name + "': give it another name"
                        + (name.equals("_id") ? ", or make it the key" : ""));
            }
            Optional<Field> outer = fields.stream()
                    .filter(other -> name.startsWith(other.name() + "."))
                    .findFirst();
            if (outer.isPresent()) {
                throw new IOException(target + " would take the field '" + name + "' for a part of '"
                        + outer.get().name() + "': give one of them another name");
            }
        }
        return fields;
    }

    /**
     * The mapping of a field, whose name's dots lead into objects. It is that of an outer field if that takes all below it, and a missing node if
     * the server would guess it.
     */
    static JsonNode find(JsonNode mapping, String name) {
        JsonNode whole = mapping.path("properties").path(name);
        int dot = name.indexOf('.');
        if (!whole.isMissingNode() || dot < 0) {
            return whole;
        }
        JsonNode outer = mapping.path("properties").path(name.substring(0, dot));
        boolean takesAll = !outer.path("enabled").asBoolean(true)
                || outer.path("type").asText().matches("flattened|flat_object");
        return takesAll ? JsonClient.object().put("enabled", false) : find(outer, name.substring(dot + 1));
    }

    /** The request that adds what a mapping lacks for these fields. It is empty if that is nothing. */
    static ObjectNode additions(List<Field> fields, JsonNode mapping) {
        ObjectNode request = JsonClient.object();
        // A request's templates replace the index's, and the first that fits a part counts.
        ArrayNode templates = request.arrayNode();
        mapping.path(TEMPLATES).forEach(templates::add);
        for (Field field : fields) {
            JsonNode found = find(mapping, field.name());
            if (!(field instanceof JsonField)) {
                if (found.isMissingNode()) {
                    request.withObjectProperty("properties").set(field.name(), of(field.type()));
                }
            } else if (takesNewParts(found)) {
                PARTS.forEach((shape, type) -> addTemplate(templates, field.name(), shape, type));
            }
        }
        return templates.size() > mapping.path(TEMPLATES).size() ? request.set(TEMPLATES, templates) : request;
    }

    private static boolean takesNewParts(JsonNode mapping) {
        return mapping.path("type").asText("object").matches("object|nested")
                && mapping.path("enabled").asBoolean(true)
                && mapping.path("dynamic").asText("true").equals("true");
    }

    private static void addTemplate(ArrayNode templates, String field, String shape, FieldType type) {
        String name = "millrace " + shape + " in " + field;
        if (templates.findValue(name) == null) {
            templates
                    .addObject()
                    .putObject(name)
                    .put("match_pattern", "regex")
                    .put("path_match", Pattern.quote(field) + "(\\..*)?")
                    .put("match_mapping_type", shape)
                    .set("mapping", of(type));
        }
    }

    /** With ignore_malformed, NaN or a time before 1970 stays in the source, where the server would refuse its row. */
    private static ObjectNode of(FieldType type) {
        return switch (type.kind()) {
            case BOOLEAN -> typed("boolean");
            case BIGINT -> typed("long");
            case DOUBLE -> typed("double").put("ignore_malformed", true);
            case DECIMAL -> ofDecimal(type);
            case TIMESTAMP -> with(typed("date_nanos").put("ignore_malformed", true), "millis", typed("date"));
            case STRING -> with(typed("text"), "keyword", typed("keyword").put("ignore_above", MAX_KEYWORD_CHARS));
            case BYTES -> typed("binary");
            case JSON -> throw new IllegalArgumentException("JSON is mapped part by part");
        };
    }

    /** A scaled_float would be no more exact, since the server reads it as a double. */
    private static ObjectNode ofDecimal(FieldType type) {
        if (type.scale() == 0 && type.precision() <= LONG_DIGITS) {
            return typed("long");
        }
        return type.precision() <= DOUBLE_DIGITS ? typed("double") : with(typed("double"), "keyword", typed("keyword"));
    }

    private static ObjectNode typed(String type) {
        return JsonClient.object().put("type", type);
    }

    private static ObjectNode with(ObjectNode mapping, String name, ObjectNode further) {
        mapping.putObject("fields").set(name, further);
        return mapping;
    }
}
