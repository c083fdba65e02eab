package io.millrace.connectors.kafka.internal.avro;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.internal.KindRules;
import io.millrace.row.internal.NameMatcher;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The fields that a topic's Avro schema gives its rows. */
public record AvroFields(Schema schema, Registry registry) {
    /** A value that is no record is the one field {@code value}. */
    static List<Schema.Field> fieldsOf(Schema schema) {
        return schema.getType() == Schema.Type.RECORD ? schema.getFields() : List.of(new Schema.Field("value", schema));
    }

    public Map<String, FieldType> types() {
        Map<String, FieldType> types = new LinkedHashMap<>();
        fieldsOf(schema).forEach(field -> types.put(field.name(), AvroTypes.typeOf(field.schema())));
        return types;
    }

    /** Refuses a field that the schema can't fill. One that only a journal asks for {@code mayBeGone} from the schema. */
    public void check(Field field, boolean mayBeGone) throws IOException {
        Optional<Schema.Field> own = find(field.name());
        if (own.isEmpty() && !mayBeGone) {
            throw new IOException(
                    "the Avro schema " + schema.getFullName() + " has no field " + FileMessages.quote(field.name())
                            + ". " + FileMessages.hint(field.name(), types().keySet(), "fields"));
        }
        FieldType type = own.map(each -> AvroTypes.typeOf(each.schema())).orElse(field.type());
        boolean isMaskable =
                field.type().isMasked() && (type.kind() == FieldType.Kind.BIGINT || type.kind() == FieldType.Kind.JSON);
        if (!isMaskable && !canFill(type.kind(), field.type().kind())) {
            throw new IOException("field '" + field.name() + "' can't be " + field.type() + ", since the Avro schema "
                    + schema.getFullName() + " makes it " + type + ": declare it so, and convert it in the query");
        }
    }

    /** Refuses a path that leads to a field which a nested record lacks. Keys match exactly, as they do in a query. */
    public void check(List<String> path) throws IOException {
        leadsThroughRecords(path);
    }

    /** Also refuses one that the schema can't confirm, since a misspelt key would leave the real one in clear. */
    public void checkMasked(List<String> path) throws IOException {
        if (!leadsThroughRecords(path)) {
            throw new DiagnosedIOException(
                    FileMessages.quote(String.join(".", path))
                            + " can't be masked, since it is no field of a record in the Avro schema "
                            + schema.getFullName(),
                    FileRemedies.declaring(
                            "mask all of the field in its place, with", path.get(0), FieldType.MASKED_STRING));
        }
    }

    private boolean leadsThroughRecords(List<String> path) throws IOException {
        List<Schema> reached =
                find(path.get(0)).stream().map(Schema.Field::schema).toList();
        for (int depth = 1; depth < path.size(); depth++) {
            String key = path.get(depth);
            List<Schema> branches = reached.stream()
                    .flatMap(each -> each.isUnion() ? each.getTypes().stream() : Stream.of(each))
                    .filter(each -> each.getType() != Schema.Type.NULL)
                    .toList();
            if (branches.isEmpty() || branches.stream().anyMatch(each -> each.getType() != Schema.Type.RECORD)) {
                return false;
            }
            List<Schema.Field> members =
                    branches.stream().flatMap(each -> each.getFields().stream()).toList();
            reached = members.stream()
                    .filter(each -> each.name().equals(key))
                    .map(Schema.Field::schema)
                    .toList();
            if (reached.isEmpty()) {
                throw new IOException("the Avro schema " + schema.getFullName() + " has no field "
                        + FileMessages.quote(String.join(".", path.subList(0, depth + 1))) + ". "
                        + FileMessages.hint(
                                key, members.stream().map(Schema.Field::name).toList(), "fields there"));
            }
        }
        return true;
    }

    /** By its name, by a former one, or by another letter case where just one fits. */
    Optional<Schema.Field> find(String name) {
        List<Schema.Field> fields = fieldsOf(schema);
        Optional<Schema.Field> alike = NameMatcher.find(name, fields, Schema.Field::name);
        return alike.filter(field -> field.name().equals(name))
                .or(() -> fields.stream()
                        .filter(field -> field.aliases().contains(name))
                        .findFirst())
                .or(() -> alike);
    }

    /** Text and bytes stand for each other, as in Avro's promotions. Text also holds the times and decimals that their own types can't, and either can be read as what underlies it. */
    private static boolean canFill(FieldType.Kind own, FieldType.Kind wanted) {
        return switch (wanted) {
            case JSON -> true;
            case STRING ->
                Set.of(wanted, FieldType.Kind.BYTES, FieldType.Kind.TIMESTAMP, FieldType.Kind.DECIMAL)
                        .contains(own);
            case BYTES ->
                Set.of(wanted, FieldType.Kind.STRING, FieldType.Kind.DECIMAL).contains(own);
            case BIGINT -> own == FieldType.Kind.TIMESTAMP || KindRules.areNumbers(wanted, own);
            default -> own == wanted || KindRules.areNumbers(wanted, own);
        };
    }
}
