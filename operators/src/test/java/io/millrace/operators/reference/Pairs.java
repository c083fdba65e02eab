package io.millrace.operators.reference;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.descriptor.JoinDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.reference.Input.Event;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** What the joins here make of a pair: the left row's serial number, and then all of the right row. */
final class Pairs {
    private Pairs() {}

    /** The join keeps only some of a left row. With {@code fails}, the combiner throws for a left row that is poison. */
    static JoinDescriptor pairing(KeyShape shape, boolean keepsUnmatched, boolean fails) {
        Schema schema = Event.schema(shape);
        Schema.Builder fields = Schema.builder().int64("left");
        schema.fields().forEach(field -> fields.field(field.name(), field.type()));
        Schema output = fields.build();
        RowCombiner combiner = (left, right, out) -> {
            out.set(output.longField("left"), Payload.serialOf(left));
            schema.fields().forEach(field -> out.setFrom(output.fields().get(field.index() + 1), right, field));
            if (fails) {
                Payload.check(left);
            }
        };
        KeySelector keying = new KeySelector(schema, shape.names());
        JoinDescriptor.Kept kept = new JoinDescriptor.Kept(
                Reference.concat(List.of("serial", "note", "digits"), shape.names()),
                schema.fields().stream().map(Field::name).toList());
        return new JoinDescriptor(keying, keying, keepsUnmatched, output, () -> combiner, kept);
    }

    /** {@code right} is null for no match. */
    static List<Object> of(Event left, List<Object> right) {
        return Reference.concat(
                List.of(left.serial()),
                right == null ? Collections.nCopies(left.values().size(), null) : right);
    }

    static boolean canMatch(Event row) {
        return row.key().stream().allMatch(Objects::nonNull);
    }

    static boolean shareKey(Event one, Event other) {
        return canMatch(one) && one.key().equals(other.key());
    }
}
