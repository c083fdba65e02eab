package io.millrace.connectors.jdbc.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row to write, or a key to delete, as the driver is to get it.
 *
 * @param values by their fields' indexes; a delete has only its key's
 * @param rows how many of the sink's rows it stands for
 */
record RowChange(List<@Nullable Object> values, boolean isDelete, int rows) {
    @Nullable
    Object valueOf(ColumnBinding binding) {
        return values.get(binding.field().index());
    }
}
