package io.millrace.engine.internal.fluent;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.UsersCallback;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Gives a row with the key that a function makes of it added at the end. One thread owns it. */
final class KeyAppender implements RowMapper, UsersCallback {
    private final BiConsumer<Row, RowWriter> function;
    private final FlatRow key;

    private final Column[] ofKey;
    private final Column[] targets;

    KeyAppender(Schema input, Schema keySchema, BiConsumer<Row, RowWriter> function) {
        this.function = function;
        this.key = FlatRow.allocate(keySchema, FlatRow.MAX_BYTES);

        this.ofKey = Column.allOf(keySchema);
        this.targets = Column.allOf(output(input, keySchema));
    }

    static Schema output(Schema input, Schema keySchema) {
        Schema.Builder both = Schema.builder();
        Stream.concat(input.fields().stream(), keySchema.fields().stream())
                .forEach(field -> both.field(field.name(), field.type()));
        return both.build();
    }

    @Override
    public Row map(Row in, RowWriter out) {
        function.accept(in, key.clear());
        FlatRow.of(out).loadFirstFields(FlatRow.of(in));
        for (int i = 0; i < ofKey.length; i++) {
            FlatRow.of(out).putFrom(targets[targets.length - ofKey.length + i], key, ofKey[i]);
        }
        return out;
    }
}
