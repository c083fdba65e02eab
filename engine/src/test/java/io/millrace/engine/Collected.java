package io.millrace.engine;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A sink that keeps what it gets, and notes its calls. */
final class Collected implements Sink {
    private final List<Row> rows = Collections.synchronizedList(new ArrayList<>());
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final boolean mayBlock;

    Collected() {
        this(false);
    }

    Collected(boolean mayBlock) {
        this.mayBlock = mayBlock;
    }

    @Override
    public void accept(Row row) {
        rows.add(row.copy());
    }

    @Override
    public void open(Schema schema) {
        calls.add("open");
    }

    @Override
    public void close() {
        calls.add("close");
    }

    @Override
    public boolean mayBlock() {
        return mayBlock;
    }

    List<Row> rows() {
        return rows;
    }

    List<String> calls() {
        return calls;
    }

    List<Object> column(String name) {
        return rows.stream().map(row -> row.value(row.schema().field(name))).toList();
    }

    List<List<Object>> values() {
        return rows.stream()
                .map(row -> Arrays.asList(row.toMap().values().toArray()))
                .toList();
    }

    /** Each row as its values with spaces between, and times in seconds. */
    List<String> lines() {
        return values().stream()
                .map(row -> row.stream()
                        .map(value ->
                                String.valueOf(value instanceof Instant time ? (Object) time.getEpochSecond() : value))
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
