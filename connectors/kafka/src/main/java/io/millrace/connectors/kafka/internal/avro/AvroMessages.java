package io.millrace.connectors.kafka.internal.avro;

import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.RowWriter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Fills rows from Avro values, each written under the schema that it names. Fields match as Avro resolves them. One thread owns it. */
public final class AvroMessages {
    private final AvroFields latest;
    private final List<AvroCell> cells;
    private final AvroValues values;

    private final Map<SchemaId, Plan> plans = new HashMap<>();

    /** How the messages of one schema are read, or why they can't be. */
    private record Plan(
            Schema schema,
            List<Step> steps,
            List<Constant> absent,
            @Nullable String problem) {}

    /** A written field, and the row's that it fills, if any. */
    private record Step(
            Schema schema, Schema wanted, @Nullable AvroCell cell) {}

    private record Constant(AvroCell cell, @Nullable Object value) {}

    public AvroMessages(AvroFields latest, List<Field> fields, Predicate<String> isRead, int maxRowBytes) {
        this.latest = latest;
        this.cells = fields.stream()
                .map(field -> new AvroCell(field, isRead.test(field.name())))
                .toList();
        this.values = new AvroValues(maxRowBytes);
    }

    /** Throws {@link BadRowException} with what is wrong, and leaves it to the caller to say where. */
    public void read(byte[] value, RowWriter row) throws IOException {
        SchemaId id = idOf(value);
        Plan plan = planFor(id);
        if (plan.problem != null) {
            throw new BadRowException(plan.problem);
        }
        try {
            values.start(value, id, plan.schema);
            fill(plan.steps, row);
            values.requireEnd();
        } catch (IOException | AvroRuntimeException e) {
            throw misfit(id, e);
        }
        plan.absent.forEach(constant -> constant.cell.set(constant.value, values, row));
    }

    static SchemaId idOf(byte[] value) {
        SchemaId id = SchemaId.of(value);
        if (id == null) {
            throw new BadRowException(
                    "the value is not in the Confluent wire format, which has a schema's id at its start or in a header: for JSON, give format=json in the address");
        }
        return id;
    }

    static BadRowException misfit(SchemaId id, Exception e) {
        return new BadRowException("the value doesn't fit its Avro schema of " + id + ": "
                        + (e instanceof EOFException
                                ? "it ends too soon"
                                : e instanceof CharacterCodingException ? "a string is not UTF-8" : e.getMessage()))
                .withPlainCause("the value doesn't fit its Avro schema of " + id);
    }

    private void fill(List<Step> steps, RowWriter row) throws IOException {
        for (Step step : steps) {
            if (step.cell == null) {
                values.read(step.schema, step.wanted);
            } else {
                step.cell.set(step.cell.read(values, step.schema, step.wanted), values, row);
            }
        }
    }

    /** An id that the registry lacks is asked for anew each time, since it may only be on its way there. */
    private Plan planFor(SchemaId id) throws IOException {
        Plan plan = plans.get(id);
        if (plan == null) {
            Schema written = latest.registry().byId(id);
            try {
                plan = plan(id, written);
            } catch (BadRowException unusable) {
                plan = new Plan(written, List.of(), List.of(), String.valueOf(unusable.getMessage()));
            }
            plans.put(id, plan);
        }
        return plan;
    }

    private Plan plan(SchemaId id, Schema schema) throws IOException {

        List<Schema.Field> written = AvroFields.fieldsOf(schema);
        Map<String, Step> steps = new LinkedHashMap<>();
        written.forEach(each -> steps.put(each.name(), new Step(each.schema(), each.schema(), null)));
        List<Constant> absent = new ArrayList<>();
        for (AvroCell cell : cells) {
            Field field = cell.field();
            Optional<Schema.Field> own = latest.find(field.name());
            Optional<Schema.Field> source = SchemaResolution.sourceOf(
                    own.map(Schema.Field::name).orElse(field.name()),
                    own.map(Schema.Field::aliases).orElse(Set.of()),
                    written);
            if (source.isPresent()) {
                steps.put(
                        source.get().name(),
                        new Step(source.get().schema(), own.orElse(source.get()).schema(), cell));
            } else if (own.isPresent()) {
                absent.add(new Constant(cell, defaultOf(own.get(), cell, id)));
            }
        }
        return new Plan(schema, List.copyOf(steps.values()), absent, null);
    }

    private @Nullable Object defaultOf(Schema.Field own, AvroCell cell, SchemaId id) throws IOException {
        if (!own.hasDefaultValue() && own.schema().isNullable()) {
            return null;
        }
        try {
            return cell.read(values.ofDefault(own), own.schema(), own.schema());
        } catch (AvroRuntimeException noDefault) {
            throw new BadRowException("the value's Avro schema of " + id + " has no field '" + own.name() + "', and "
                    + latest.schema().getFullName() + " gives it no default: register a schema that does");
        }
    }
}
