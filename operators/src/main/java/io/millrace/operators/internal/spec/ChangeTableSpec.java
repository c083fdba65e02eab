package io.millrace.operators.internal.spec;

import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.GroupChanges;
import io.millrace.operators.internal.descriptor.StateLayout;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.util.List;

/** Keeps a table's current rows by its changes. It gives each new or updated row, and reports the keys that change as {@link GroupChanges}. */
public record ChangeTableSpec(Schema input, ChangeFields fields) implements KeyedSpec {
    /** The schema of its {@link GroupChanges}. */
    public Schema changes() {
        return GroupChanges.schemaOf(List.of(Column.of(fields.key())));
    }

    @Override
    public List<KeySelector> keyings() {
        return List.of(new KeySelector(input, List.of(fields.key().name())));
    }

    @Override
    public String definition() {
        return "current rows by their changes";
    }

    @Override
    public String signature() {
        return definition();
    }

    @Override
    public StateLayout layout() {
        return new StateLayout("change-table", 2);
    }
}
