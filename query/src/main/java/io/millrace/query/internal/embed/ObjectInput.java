package io.millrace.query.internal.embed;

import io.millrace.engine.Job;
import io.millrace.engine.Publisher;
import io.millrace.query.internal.syntax.Span;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.RowText;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One input that is fed with objects. One thread at a time owns it. */
public final class ObjectInput {
    private static final System.Logger LOG = System.getLogger(ObjectInput.class.getName());

    private final String name;
    private final @Nullable Schema declared;
    private final List<String> named;
    private final boolean isTable;
    private final ObjectValues values;

    private final Map<String, Field> byKey = new HashMap<>();
    private @Nullable Schema inferred;
    private @Nullable Job job;
    private @Nullable Publisher publisher;
    private long valuesLeftOut;
    private boolean sampled;
    private List<String> absent = List.of();

    /** {@code named} are the fields that the query names, which an inferred schema has whether or not its first row does. */
    public ObjectInput(String name, @Nullable Schema declared, List<String> named, ZoneId zone, boolean isTable) {
        this.name = name;
        this.declared = declared;
        this.named = named;
        this.isTable = isTable;
        this.values = new ObjectValues(zone);
    }

    public String name() {
        return name;
    }

    public boolean isDeclared() {
        return declared != null;
    }

    public boolean isTable() {
        return isTable;
    }

    public long valuesLeftOut() {
        return valuesLeftOut;
    }

    public Schema schema() {
        if (declared == null && inferred == null) {
            infer(Map.of());
        }
        return Objects.requireNonNull(declared == null ? inferred : declared);
    }

    /** Takes the types from this row, unless they are known. */
    public void sample(Object row) {
        if (!hasShownTypes()) {
            Map<String, FieldType> types = ObjectValues.typesOf(row);
            infer(types);
            absent = named.stream().filter(field -> !types.containsKey(field)).toList();
            sampled = true;
        }
    }

    /** Lets the next row give the types, after the query has refused the last one's. */
    public void forgetTypes() {
        sampled = false;
    }

    public boolean hasShownTypes() {
        return sampled || declared != null;
    }

    /** Adds these JSON fields to an input whose types are not declared. */
    public void assume(List<String> fields) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        if (sampled) {
            schema().fields().forEach(field -> types.put(field.name(), field.type()));
            absent = Stream.concat(absent.stream(), fields.stream()).toList();
        }
        fields.forEach(field -> types.put(field, FieldType.JSON));
        infer(types);
    }

    /** Converts a row, to keep until the job starts. */
    public Row hold(Object row) {
        sample(row);
        return fill(schema().newRow(), row);
    }

    public void connect(Job started) {
        job = started;
        if (!absent.isEmpty()) {
            warn("has none of the keys " + absent + " in its first row, so they are NULL until they appear");
        }
    }

    public void publishHeld(Row row) {
        RowWriter target = publisher().row();
        row.schema().fields().forEach(field -> target.setFrom(schema().fields().get(field.index()), row, field));
        publisher().publish();
    }

    public void publish(Object row) {
        fill(publisher().row(), row);
        publisher().publish();
    }

    /** Taken on demand, since an input that a source feeds has no publisher. */
    private Publisher publisher() {
        if (publisher == null) {
            publisher = Objects.requireNonNull(job).publisher(name);
        }
        return publisher;
    }

    private void infer(Map<String, FieldType> found) {
        if (declared == null) {
            Map<String, FieldType> types = new LinkedHashMap<>(found);
            types.remove("");
            (named.isEmpty() && types.isEmpty() ? List.of("unnamed") : named)
                    .forEach(field -> types.putIfAbsent(field, FieldType.JSON));
            Schema.Builder builder = Schema.builder();
            types.forEach(builder::field);
            inferred = builder.build();
            byKey.clear();
            inferred.fields().forEach(field -> byKey.put(field.name(), field));
        }
    }

    private RowWriter fill(RowWriter target, Object row) {
        ObjectValues.entriesOf(row).forEach((key, value) -> {
            Field field = declared == null ? byKey.get(key) : declared.find(key).orElse(null);
            if (field != null) {
                values.write(target, field, value, declared != null);
            } else if (valuesLeftOut++ == 0 && declared == null) {
                warn(
                        "has no field " + Span.quote(key)
                                + ", whose values are left out, as are others like them: name it in the query, or declare it with CREATE STREAM");
            }
        });
        return target;
    }

    private void warn(String problem) {
        LOG.log(System.Logger.Level.WARNING, RowText.printable("the input " + Span.quote(name) + " " + problem));
    }
}
