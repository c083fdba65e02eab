package io.millrace.engine.internal.commit;

import io.millrace.engine.Changes;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import io.millrace.row.internal.FlatRow;

/** Takes the kind off the changes that a sink with a key gets, since its server has only the other fields. The sink's thread owns it. */
final class KeyedChanges {
    private final StringField kind;
    private final Schema stored;
    private final RowWidener narrower;

    KeyedChanges(Schema changes) {
        this.kind = changes.stringField(Changes.KIND);
        Schema.Builder others = Schema.builder();
        changes.fields().stream()
                .filter(field -> field.index() != kind.index())
                .forEach(field -> others.field(field.name(), field.type()));
        this.stored = others.build();
        this.narrower = new RowWidener(changes, stored);
    }

    Schema stored() {
        return stored;
    }

    /** Valid until the next call. */
    Row rowOf(Row change) {
        return narrower.widen(FlatRow.of(change));
    }

    boolean isDelete(Row change) {
        return change.contentEquals(kind, ChangeFields.Kind.DELETE.word);
    }
}
