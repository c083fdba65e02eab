package io.millrace.connectors.kafka.internal.avro;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.JsonField;
import io.millrace.row.RowWriter;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Fills rows from Avro values, each written under the schema that it names. Fields match as Avro resolves them. One thread owns it. */
public final class AvroMessages {
    /** Damaged messages can name any id. */
    private static final int MAX_PLANS = 10_000;

    private final AvroFields latest;
    private final List<Field> fields;
    private final AvroValues values;
    private final Map<Integer, Plan> plans = new HashMap<>();

    /** How the messages of one schema are read, or why they can't be. */
    private record Plan(
            List<Step> steps,
            List<Constant> absent,
            @Nullable String problem) {}

    /** A written field, and the row's that it fills, if any. */
    private record Step(Schema schema, @Nullable Field field) {}

    private record Constant(Field field, @Nullable Object value) {}

    public AvroMessages(AvroFields latest, List<Field> fields, int maxRowBytes) {
        this.latest = latest;
        this.fields = fields;
        this.values = new AvroValues(maxRowBytes);
    }

    /** Throws {@link BadRowException} with what is wrong, and leaves it to the caller to say where. */
    public void read(byte[] value, RowWriter row) throws IOException {
        if (!Registry.isWireFormat(value)) {
            throw new BadRowException(
                    "the value is not in the Confluent wire format, which starts with a zero byte and a schema's id: for JSON, give format=json in the address");
        }
        int id = Registry.idOf(value);
        Plan plan = planFor(id);
        if (plan.problem != null) {
            throw new BadRowException(plan.problem);
        }
        try {
            values.start(value, Registry.HEADER_BYTES);
            for (Step step : plan.steps) {
                Object read = read(step);
                if (step.field != null) {
                    row.setValue(step.field, read);
                }
            }
            if (!values.isAtEnd()) {
                throw new IOException("more bytes follow the last field");
            }
        } catch (IOException | AvroRuntimeException e) {
            throw new BadRowException("the value doesn't fit its Avro schema of id " + id + ": "
                    + (e instanceof EOFException
                            ? "it ends too soon"
                            : e instanceof CharacterCodingException ? "a string is not UTF-8" : e.getMessage()));
        }
        plan.absent.forEach(constant -> row.setValue(constant.field, constant.value));
    }

    private @Nullable Object read(Step step) throws IOException {
        return step.field instanceof JsonField ? values.readJson(step.schema) : values.read(step.schema);
    }

    private Plan planFor(int id) throws IOException {
        Plan plan = plans.get(id);
        if (plan == null) {
            try {
                plan = plan(id, AvroFields.fieldsOf(latest.registry().byId(id)));
            } catch (BadRowException unusable) {
                plan = new Plan(List.of(), List.of(), String.valueOf(unusable.getMessage()));
            }
            if (plans.size() == MAX_PLANS) {
                plans.clear();
            }
            plans.put(id, plan);
        }
        return plan;
    }

    private Plan plan(int id, List<Schema.Field> written) throws IOException {
        Map<String, Field> targets = new HashMap<>();
        List<Constant> absent = new ArrayList<>();
        for (Field field : fields) {
            Optional<Schema.Field> own = latest.find(field.name());
            Set<String> names =
                    new LinkedHashSet<>(List.of(own.map(Schema.Field::name).orElse(field.name())));
            own.ifPresent(each -> names.addAll(each.aliases()));
            // A schema that is newer than the job may have renamed the field.
            Optional<Schema.Field> source = names.stream()
                    .flatMap(name -> written.stream().filter(each -> each.name().equals(name)))
                    .findFirst()
                    .or(() -> written.stream()
                            .filter(each -> each.aliases().stream().anyMatch(names::contains))
                            .findFirst());
            if (source.isPresent()) {
                targets.put(source.get().name(), field);
            } else if (own.isPresent()) {
                absent.add(new Constant(field, defaultOf(own.get(), field, id)));
            }
        }
        return new Plan(
                written.stream()
                        .map(each -> new Step(each.schema(), targets.get(each.name())))
                        .toList(),
                absent,
                null);
    }

    /** By way of its bytes, so that it is converted as a written value would be. */
    private @Nullable Object defaultOf(Schema.Field own, Field field, int id) throws IOException {
        if (!own.hasDefaultValue() && own.schema().isNullable()) {
            return null;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Encoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            new GenericDatumWriter<Object>(own.schema()).write(new GenericData().getDefaultValue(own), encoder);
        } catch (AvroRuntimeException noDefault) {
            throw new BadRowException("the value's Avro schema of id " + id + " has no field '" + own.name() + "', and "
                    + latest.schema().getFullName() + " gives it no default: register a schema that does");
        }
        values.start(bytes.toByteArray(), 0);
        return read(new Step(own.schema(), field));
    }
}
