package io.millrace.connectors.elasticsearch.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.connectors.files.internal.text.JsonText;
import io.millrace.connectors.http.internal.DocumentValues;
import io.millrace.row.BadRowException;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.JsonField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.TimestampField;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;

/**
 * One field under an index's mapping. It refuses the values that the server would index as others without a word, as it does 101.75 in a long.
 * The writing thread owns it.
 */
final class MappedField {
    private static final System.Logger LOG = System.getLogger("io.millrace.connectors.elasticsearch");
    private static final int HALF_FLOAT_DIGITS = 3;
    private static final long NS_PER_MS = 1_000_000;

    private enum Family {
        WHOLE,
        FRACTIONAL,
        DATE,
        BOOLEAN,
        BINARY,
        OBJECT,
        ALIAS,
        /** Text, what is not indexed, and the types whose values the server checks itself. */
        OTHER;

        static Family of(JsonNode mapping) {
            if (mapping.isMissingNode() || !mapping.path("enabled").asBoolean(true)) {
                return OTHER;
            }
            return switch (typeOf(mapping)) {
                case "long", "integer", "short", "byte", "unsigned_long" -> WHOLE;
                case "double", "float", "half_float", "scaled_float" -> FRACTIONAL;
                case "date", "date_nanos" -> DATE;
                case "boolean" -> BOOLEAN;
                case "binary" -> BINARY;
                case "object", "nested", "flattened", "flat_object" -> OBJECT;
                case "alias" -> ALIAS;
                default -> OTHER;
            };
        }
    }

    private final Field field;
    private final JsonNode mapping;
    private final Family family;
    private final String type;
    private final String target;
    private final String label;
    private final boolean checksNumbers;
    private final boolean ignoresMalformed;
    private boolean hasWarned;

    /** Refuses a mapping that can't hold the field's type. */
    MappedField(Field field, JsonNode mapping, String target) throws IOException {
        this.field = field;
        this.mapping = mapping;
        this.family = Family.of(mapping);
        this.type = typeOf(mapping);
        this.target = target;
        this.label = JsonText.string(field.name()) + ":";
        this.ignoresMalformed = mapping.path("ignore_malformed").asBoolean();
        this.checksNumbers = field instanceof JsonField
                ? mapping.findParents("type").stream().anyMatch(leaf -> Family.of(leaf) == Family.WHOLE)
                : mayChangeNumbers();
        if (!fits(field.type())) {
            throw new IOException(target + " maps '" + field.name() + "' as " + type + ", which can't hold a "
                    + field.type() + ": cast the field, give it another name, or write to a new index");
        }
    }

    void append(Row row, StringBuilder json) {
        if (!row.isNull(field)) {
            check(row);
        }
        DocumentValues.append(row, field, json.append(label));
    }

    private boolean fits(FieldType own) {
        if (family == Family.OTHER || family == Family.ALIAS) {
            return family == Family.OTHER;
        }
        boolean mayBeWhole = own.scale() == 0 || own.isElastic();
        return switch (own.kind()) {
            case BOOLEAN -> family == Family.BOOLEAN;
            case BIGINT, DECIMAL ->
                family == Family.FRACTIONAL || (mayBeWhole && (family == Family.WHOLE || family == Family.DATE));
            case DOUBLE -> family == Family.FRACTIONAL || family == Family.WHOLE;
            case TIMESTAMP -> family == Family.DATE;
            case STRING -> family != Family.OBJECT;
            case BYTES -> family == Family.BINARY;
            case JSON -> true;
        };
    }

    /** A double is the best that the server has for a DECIMAL, and a DOUBLE is no exact number to begin with. */
    private boolean mayChangeNumbers() {
        return switch (family) {
            case WHOLE -> !(field instanceof LongField);
            case FRACTIONAL -> type.equals("double") ? field instanceof LongField : !(field instanceof DoubleField);
            default -> false;
        };
    }

    private void check(Row row) {
        if (field instanceof TimestampField time) {
            checkTime(row, row.get(time));
        } else if (field instanceof DoubleField real && !Double.isFinite(row.get(real))) {
            if (ignoresMalformed) {
                warn(row, "searches and sums of it leave out NaN and the infinities");
            }
        } else if (checksNumbers && field instanceof JsonField nested) {
            checkNested(JsonText.valid(row.get(nested)));
        } else if (checksNumbers) {
            String text = DocumentValues.textOf(row, field);
            if (DocumentValues.numberOf(text).filter(this::holds).isEmpty()) {
                throw refusal(field.name(), type, text);
            }
        }
    }

    private void checkTime(Row row, long timeNs) {
        if (timeNs < 0 && ignoresMalformed && type.equals("date_nanos")) {
            warn(
                    row,
                    "searches of it leave out times before 1970"
                            + (mapping.path("fields").has("millis")
                                    ? ", which '" + field.name() + ".millis' finds"
                                    : ""));
        } else if (timeNs % NS_PER_MS != 0 && type.equals("date")) {
            warn(row, "searches of it go by whole milliseconds, since it is no date_nanos");
        }
    }

    private boolean holds(BigDecimal number) {
        return switch (type) {
            case "double" -> DocumentValues.fitsDouble(number);
            case "float" -> DocumentValues.fitsFloat(number);
            case "half_float" -> number.stripTrailingZeros().precision() <= HALF_FLOAT_DIGITS;
            case "scaled_float" ->
                DocumentValues.isWhole(
                        number.multiply(mapping.path("scaling_factor").decimalValue()));
            default -> DocumentValues.isWhole(number);
        };
    }

    private void checkNested(String json) {
        try (JsonParser parser = JsonText.FACTORY.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                boolean mayHaveFraction = token == JsonToken.VALUE_NUMBER_FLOAT || token == JsonToken.VALUE_STRING;
                if (mayHaveFraction
                        && DocumentValues.numberOf(parser.getText())
                                .filter(number -> !DocumentValues.isWhole(number))
                                .isPresent()) {
                    String path = pathOf(parser.getParsingContext());
                    JsonNode leaf = path.isEmpty() ? mapping : IndexMapping.find(mapping, path.substring(1));
                    if (Family.of(leaf) == Family.WHOLE) {
                        throw refusal(field.name() + path, typeOf(leaf), parser.getText());
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each key that leads to a value, with a dot before it. */
    private static String pathOf(JsonStreamContext context) {
        return context.inRoot()
                ? ""
                : pathOf(context.getParent()) + (context.inObject() ? "." + context.getCurrentName() : "");
    }

    private void warn(Row row, String loss) {
        if (!hasWarned) {
            hasWarned = true;
            LOG.log(
                    System.Logger.Level.WARNING,
                    target + " keeps " + DocumentValues.textOf(row, field) + " in the source of '" + field.name()
                            + "', but " + loss);
        }
    }

    private static BadRowException refusal(String name, String type, String value) {
        return new BadRowException(
                "it maps '" + name + "' as " + type + ", which can't hold " + DocumentValues.shown(value) + " exactly");
    }

    private static String typeOf(JsonNode mapping) {
        return mapping.path("type").asText("object");
    }
}
