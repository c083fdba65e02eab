package io.millrace.operators;

import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Makes one row from another by calling out, as to a model or a service. It is called on threads of the job's own, several at once, and may block. */
@FunctionalInterface
public interface AsyncMapper {
    /**
     * Starts the call. Both rows belong to it until it completes. An exception, thrown or as the outcome, makes the input a bad row.
     *
     * @param out starts as all NULL
     * @return completes with {@code out} once that is filled, or with null to drop the row
     */
    CompletionStage<? extends @Nullable Row> call(Row in, RowWriter out) throws Exception;
}
