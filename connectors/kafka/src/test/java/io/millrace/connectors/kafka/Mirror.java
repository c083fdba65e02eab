package io.millrace.connectors.kafka;

import io.millrace.engine.Destination;
import io.millrace.engine.OutputRow;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A server that holds the last row of each key, as its values with bars between. Any thread may look. */
final class Mirror implements Destination {
    private final Map<Object, String> rows = new ConcurrentHashMap<>();
    private final String key;
    private String position;

    Mirror(String key) {
        this.key = key;
    }

    List<String> lines() {
        return rows.values().stream().sorted().toList();
    }

    @Override
    public List<String> key(Schema schema) {
        return List.of(key);
    }

    @Override
    public String connect(Schema schema, String writer) {
        return position;
    }

    @Override
    public void write(Iterable<Row> batch, String reached) {
        for (OutputRow output : OutputRow.of(batch)) {
            rows.compute(
                    output.row().toMap().get(key), (own, old) -> output.isDelete() ? null : Reader.line(output.row()));
        }
        position = reached;
    }

    @Override
    public void disconnect() {}
}
