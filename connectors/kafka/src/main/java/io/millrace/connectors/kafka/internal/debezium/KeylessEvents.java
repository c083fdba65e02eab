package io.millrace.connectors.kafka.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Changes;
import io.millrace.row.RowWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Tells apart the events of a table with no key, each of which is a row of its own, and knows those that come twice. A producer's retry repeats an
 * event byte for byte. A connector that starts again makes it anew, with the same position in the database's log.
 */
final class KeylessEvents {
    /** Of PostgreSQL, MySQL, SQL Server and Oracle. PostgreSQL's 'sequence' adds only the last commit that the connector knows of. */
    private static final List<String> POSITION =
            List.of("lsn", "file", "pos", "row", "commit_lsn", "change_lsn", "event_serial_no", "scn", "rs_id", "ssn");

    private static final List<String> TABLE = List.of("name", "db", "schema", "table");
    private static final long NS_PER_MS = 1_000_000;

    private KeylessEvents() {}

    /** Has the job drop the change if it is a repeat, and gives its key. No JSON starts as that does. */
    static String mark(ConsumerRecord<byte[], byte[]> message, ChangeEvent event, Changes changes, RowWriter row) {
        String content = contentOf(event);
        // The rows of a snapshot all have one position.
        if (event.snapshotPart() == ChangeEvent.SnapshotPart.NONE
                && event.sentAtNs() > 0
                && POSITION.stream().anyMatch(event.source()::hasNonNull)) {
            changes.mayRepeat(row, "@" + content, event.sentAtNs() / NS_PER_MS);
        }
        // In whole milliseconds, equal rows can have one time.
        return event.sentAtNs() % NS_PER_MS != 0
                ? "@" + content + "/" + event.sentAtNs()
                : "@" + message.partition() + "/" + message.offset();
    }

    private static String contentOf(ChangeEvent event) {
        String text = Stream.concat(
                        Stream.concat(TABLE.stream(), POSITION.stream()).map(event.source()::path),
                        Stream.of(event.before(), event.after()))
                .map(JsonNode::toString)
                .collect(Collectors.joining(","));
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString();
    }
}
