package io.millrace.connectors.postgres.internal.capture;

import io.millrace.connectors.postgres.internal.decode.TextTuple;
import io.millrace.connectors.postgres.internal.decode.TupleRows;
import io.millrace.connectors.postgres.internal.table.CatalogSql;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import io.millrace.engine.Changes;
import io.millrace.row.RowWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A table's rows as one session sees them, between the marks of a snapshot's start and end. One thread owns it. */
final class TableCopy {

    private final Connection session;
    private final Changes changes;
    private final TableLayout layout;
    private final CaptureProgress progress;
    private final TupleRows rows;
    private final TextTuple tuple = new TextTuple();
    private @Nullable CopyOut copy;
    private boolean hasEnded;

    TableCopy(Connection session, Changes changes, TableLayout layout, CaptureProgress progress) {
        this.session = session;
        this.changes = changes;
        this.layout = layout;
        this.progress = progress;
        this.rows = new TupleRows(changes, layout, layout.columnNames());
    }

    boolean next(RowWriter row) throws SQLException {
        if (hasEnded) {
            return false;
        }
        if (copy == null) {
            String columns =
                    layout.columnNames().stream().map(CatalogSql::quoted).collect(Collectors.joining(", "));
            copy = session.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (SELECT " + columns + " FROM "
                            + (layout.table().isPartitioned() ? "" : "ONLY ")
                            + layout.table().name() + ") TO STDOUT");
            progress.onRecord(progress.hash());
            changes.startSnapshot(row);
            return true;
        }
        byte[] line = copy.readFromCopy();
        progress.onRecord(progress.hash());
        if (line == null) {
            hasEnded = true;
            changes.endSnapshot(row);
        } else {
            tuple.readLine(line);
            rows.insert(row, tuple);
        }
        return true;
    }
}
