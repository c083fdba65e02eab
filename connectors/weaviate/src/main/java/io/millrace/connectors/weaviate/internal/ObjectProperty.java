package io.millrace.connectors.weaviate.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.connectors.http.internal.JsonClient;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;

/** One field as a collection's property. It refuses the values that the server would round, since that keeps even an int as a double. Immutable. */
final class ObjectProperty {
    private static final BigDecimal MAX_EXACT_INT = BigDecimal.valueOf(1L << 53);

    private static final Set<String> RESERVED = Set.of("id", "_id", "_additional");
    private static final String TEXT = "text";
    private static final String INT = "int";
    private static final String NUMBER = "number";
    private static final String DATE = "date";
    private static final String BLOB = "blob";
    private static final String BOOLEAN = "boolean";

    private final Field field;
    private final String name;
    private final String type;

    /** Refuses a type that can't hold the field's. */
    ObjectProperty(Field field, String name, String type, String target) throws IOException {
        this.field = field;
        this.name = name;
        // The older name of text.
        this.type = type.equals("string") ? TEXT : type;
        if (!fits(field.type())) {
            throw new IOException(target + " has '" + name + "' as " + type + ", which can't hold a " + field.type()
                    + ": cast the field, give it another name, or write to a new collection");
        }
    }

    /** The server makes a first letter small. A name that it keeps for itself, such as {@code id}, gets an underscore after it. */
    static String nameOf(Field field, String target) throws IOException {
        String typed = field.name();
        if (!typed.matches("[A-Za-z_]\\w{0,230}")) {
            throw new IOException(target + " can't have a property named '" + typed
                    + "': give the field a name of up to 231 letters, digits and underscores, with no digit first");
        }
        String name = Character.toLowerCase(typed.charAt(0)) + typed.substring(1);
        return RESERVED.contains(name) ? name + "_" : name;
    }

    /** The type that a new property gets. JSON is kept as its text, since an object property needs its members declared. */
    static String typeOf(FieldType type) {
        return switch (type.kind()) {
            case BOOLEAN -> BOOLEAN;
            case BIGINT -> INT;
            case DOUBLE -> NUMBER;
            case DECIMAL -> type.scale() == 0 ? INT : NUMBER;
            case TIMESTAMP -> DATE;
            case STRING, JSON -> TEXT;
            case BYTES -> BLOB;
        };
    }

    String name() {
        return name;
    }

    /** As the schema's requests take it. */
    ObjectNode definition() {
        ObjectNode property = JsonClient.object().put("name", name);
        property.putArray("dataType").add(type);
        return property;
    }

    void append(Row row, StringBuilder json) {
        json.append('"').append(name).append("\":");
        if (row.isNull(field)) {
            json.append("null");
        } else if (type.equals(TEXT)) {
            JsonText.appendString(DocumentValues.textOf(row, field), json);
        } else if (type.equals(INT) || type.equals(NUMBER)) {
            json.append(numberOf(DocumentValues.textOf(row, field)));
        } else {
            DocumentValues.append(row, field, json);
        }
    }

    private boolean fits(FieldType own) {
        if (type.equals(TEXT)) {
            return true;
        }
        return switch (own.kind()) {
            case BOOLEAN -> type.equals(BOOLEAN);
            case BIGINT, DOUBLE, DECIMAL ->
                type.equals(NUMBER) || (type.equals(INT) && (own.scale() == 0 || own.isElastic()));
            case TIMESTAMP -> type.equals(DATE);
            case STRING -> Set.of("uuid", DATE, BLOB, INT, NUMBER).contains(type);
            case BYTES -> type.equals(BLOB);
            case JSON -> true;
        };
    }

    private String numberOf(String text) {
        Optional<BigDecimal> number = DocumentValues.numberOf(text);
        if (type.equals(INT)) {
            number = number.filter(value -> value.abs().compareTo(MAX_EXACT_INT) <= 0 && DocumentValues.isWhole(value));
            return Long.toString(number.orElseThrow(() -> inexact(text)).longValue());
        }
        return number.filter(DocumentValues::fitsDouble)
                .orElseThrow(() -> inexact(text))
                .toString();
    }

    private BadRowException inexact(String value) {
        return new BadRowException(
                "its property '" + name + "' is " + type + ", which can't hold " + DocumentValues.shown(value)
                        + " exactly. Under another name, cast the field to STRING, or to DOUBLE if it may be rounded");
    }
}
