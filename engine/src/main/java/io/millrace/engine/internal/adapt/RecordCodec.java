package io.millrace.engine.internal.adapt;

import io.millrace.row.Field;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts between rows and records, by the names of their fields and components.
 *
 * @param <R> the record
 */
public final class RecordCodec<R extends Record> implements ObjectCodec<R> {
    private final Class<R> type;
    private final List<ComponentAccessor> components;
    private final Constructor<R> constructor;
    private final Schema schema;
    private final List<Field> written;
    private final Map<Schema, Function<Row, R>> readers = new ConcurrentHashMap<>();

    /** With no schema given, it has one field for each component. */
    public RecordCodec(Class<R> type, @Nullable Schema given) {
        RecordComponent[] declared = type.getRecordComponents();
        this.type = type;
        this.components = Arrays.stream(declared).map(ComponentAccessor::of).toList();
        try {
            this.constructor = type.getDeclaredConstructor(
                    Arrays.stream(declared).map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            components.forEach(component -> component.accessor().setAccessible(true));
        } catch (NoSuchMethodException | InaccessibleObjectException e) {
            throw new IllegalArgumentException(
                    "the record " + type.getName() + " is out of reach: open its package to io.millrace.engine", e);
        }
        Schema.Builder own = Schema.builder();
        components.forEach(component -> own.field(component.name(), component.fieldType()));
        this.schema = given == null ? own.build() : given;
        this.written = fieldsIn(schema);
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public void write(R value, RowWriter row) {
        for (int i = 0; i < written.size(); i++) {
            row.setValue(written.get(i), components.get(i).valueIn(value));
        }
    }

    @Override
    public Function<Row, R> reader(Schema rows) {
        return readers.computeIfAbsent(rows, unused -> {
            List<Field> fields = fieldsIn(rows);
            return row -> create(IntStream.range(0, fields.size())
                    .mapToObj(i -> components.get(i).argumentFor(row.value(fields.get(i))))
                    .toArray());
        });
    }

    private List<Field> fieldsIn(Schema rows) {
        try {
            return components.stream().map(component -> component.fieldIn(rows)).toList();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("for the record " + type.getSimpleName() + ", " + e.getMessage(), e);
        }
    }

    private R create(Object[] arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw ComponentAccessor.failed("making a " + type.getSimpleName(), e);
        }
    }
}
