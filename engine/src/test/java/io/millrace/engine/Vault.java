package io.millrace.engine;

import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A destination in memory, with the faults that a test gives it. */
final class Vault implements Destination {
    enum Fault {
        NONE,
        BEFORE_COMMIT,
        AFTER_COMMIT
    }

    final Set<Thread> writers = ConcurrentHashMap.newKeySet();
    volatile Supplier<Fault> faults = () -> Fault.NONE;
    volatile Predicate<Row> refuses = row -> false;
    volatile Consumer<String> onCommit = position -> {};

    private final List<Row> rows = new ArrayList<>();
    private final Map<String, String> positions = new HashMap<>();
    private String writer;
    private int connections;

    void failOnce(Fault fault) {
        AtomicReference<Fault> next = new AtomicReference<>(fault);
        faults = () -> next.getAndSet(Fault.NONE);
    }

    synchronized Vault copy() {
        Vault copy = new Vault();
        copy.rows.addAll(rows);
        copy.positions.putAll(positions);
        return copy;
    }

    synchronized void setPosition(String name, String position) {
        positions.put(name, position);
    }

    synchronized void restore(Vault backup) {
        rows.clear();
        rows.addAll(backup.rows);
        positions.clear();
        positions.putAll(backup.positions);
    }

    synchronized List<Object> column(String name) {
        return rows.stream().map(row -> row.toMap().get(name)).toList();
    }

    synchronized int openConnections() {
        return connections;
    }

    @Override
    public synchronized String connect(Schema schema, String newWriter) {
        connections++;
        writer = newWriter;
        return positions.get(writer);
    }

    @Override
    public void write(Iterable<Row> batch, String position) throws IOException {
        writers.add(Thread.currentThread());
        Fault fault = faults.get();
        if (fault != Fault.BEFORE_COMMIT) {
            commit(batch, position);
        }
        if (fault != Fault.NONE) {
            throw new UnavailableException("the vault is unavailable", null);
        }
    }

    @Override
    public synchronized void disconnect() {
        connections--;
    }

    private synchronized void commit(Iterable<Row> batch, String position) {
        List<Row> copies = new ArrayList<>();
        batch.forEach(row -> copies.add(row.copy()));
        if (copies.stream().anyMatch(refuses)) {
            throw new BadRowException("the vault won't take it");
        }
        onCommit.accept(position);
        rows.addAll(copies);
        positions.put(writer, position);
    }
}
