package io.millrace.connectors.kafka.internal.avro;

import io.millrace.row.BadRowException;
import java.util.List;
import org.apache.avro.Schema;

/**
 * Where the row lies in the Avro schema of Debezium's change events.
 *
 * @param after that field's schema: the record, or a union of it and null
 */
record AvroEvent(List<Schema> leading, Schema after, Schema row, List<Schema> trailing) {
    /** Throws {@link BadRowException} for any other schema. */
    static AvroEvent of(Schema event) {
        boolean isEvent = event.getType() == Schema.Type.RECORD
                && (event.getField("op") != null || event.getField("before") != null);
        Schema.Field after = isEvent ? event.getField("after") : null;
        List<Schema> rows = after == null
                ? List.of()
                : (after.schema().isUnion() ? after.schema().getTypes() : List.of(after.schema()))
                        .stream()
                                .filter(branch -> branch.getType() != Schema.Type.NULL)
                                .toList();
        if (after == null || rows.size() != 1 || rows.get(0).getType() != Schema.Type.RECORD) {
            throw new BadRowException("the value is no Debezium event, since its Avro schema " + event.getFullName()
                    + " has no 'after' record beside an 'op': leave unwrap=debezium out of the address");
        }
        List<Schema> all = event.getFields().stream().map(Schema.Field::schema).toList();
        return new AvroEvent(
                all.subList(0, after.pos()), after.schema(), rows.get(0), all.subList(after.pos() + 1, all.size()));
    }
}
