package io.millrace.engine;

import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A sink that stands for a file: it outlives its job, and can go back to a position. */
final class Ledger implements DurableSink {
    private final List<String> lines;
    private volatile Runnable onForce = () -> {};
    private volatile Runnable onRepeat = () -> {};

    Ledger() {
        this(List.of());
    }

    Ledger(List<String> lines) {
        this.lines = new ArrayList<>(lines);
    }

    /** Fields that a later version has appended are left out. */
    static String spell(Row row, Delivery delivery) {
        Map<String, Object> values = row.toMap();
        values.keySet().removeIf(name -> name.endsWith("extra"));
        return delivery.id() + "." + delivery.revision() + " " + values;
    }

    void onForce(Runnable action) {
        onForce = action;
    }

    void onRepeat(Runnable action) {
        onRepeat = action;
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    @Override
    public void accept(Row row) {
        throw new AssertionError("a job gives each row its delivery");
    }

    @Override
    public void accept(Row row, Delivery delivery) {
        synchronized (this) {
            lines.add(spell(row, delivery));
        }
        if (delivery.mayBeRepeat()) {
            onRepeat.run();
        }
    }

    @Override
    public synchronized void openAt(Schema schema, byte[] position) {
        lines.subList(
                        position == null
                                ? 0
                                : position.length == 0
                                        ? lines.size()
                                        : ByteBuffer.wrap(position).getInt(),
                        lines.size())
                .clear();
    }

    @Override
    public synchronized byte[] position() {
        return ByteBuffer.allocate(Integer.BYTES).putInt(lines.size()).array();
    }

    @Override
    public void force() {
        onForce.run();
    }

    @Override
    public boolean mayBlock() {
        return lines().size() % 2 == 1;
    }
}
