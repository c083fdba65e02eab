package io.millrace.connectors.kafka.internal.debezium;

import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A journal that has a table's events as plain rows, with no keys, as those of format version 1 do. It can follow inserts, but can take no row back.
 * Immutable.
 *
 * @param lookedUpBy the fields that lookups go by, where they are all that reads the rows
 */
public record PlainJournal(List<String> lookedUpBy) {
    public static final Remedy START_OVER = Remedy.of(
            "to follow the changes, start over with a new journal folder and new outputs; on a server, add changes=upsert to the address");

    /** It stops the source, and is no bad row. So no failure policy drops the event, and the next start meets it again. */
    void require(ChangeEvent event, @Nullable EventKey key) throws IOException {
        String deed = switch (event.op()) {
            case DELETE -> "deletes a row";
            case TOMBSTONE -> key == null ? null : "deletes a row";
            case TRUNCATE -> "truncates the table";
            case UPDATE -> replacesItsRow(key) ? null : "updates a row";
            case READ, CREATE, MESSAGE -> null;
        };
        if (deed != null) {
            throw new DiagnosedIOException(
                    "the next event " + deed
                            + ", but the journal has the topic's events as plain rows, so the old row would go on counting",
                    START_OVER,
                    Remedy.of(
                            "to go on as before, where an update is one more row and a delete removes none, put changes=log in the address"));
        }
    }

    /** In a lookup the last row for a value wins, and an update never changes its key. */
    private boolean replacesItsRow(@Nullable EventKey key) {
        return key != null
                && !lookedUpBy.isEmpty()
                && lookedUpBy.stream().allMatch(name -> key.columns().stream().anyMatch(name::equalsIgnoreCase));
    }
}
