package io.millrace.cli.internal.terminal;

import io.millrace.connectors.files.internal.text.ValueText;
import io.millrace.engine.DurableSink;
import io.millrace.row.DecimalField;
import io.millrace.row.DoubleField;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shows rows as a table for a person. It holds them for a moment, so that columns can be sized to fit. */
public final class TableSink implements DurableSink {
    private static final long HOLD_MS = 100;
    private static final int MAX_HELD_ROWS = 1000;

    private final OutputStream out;
    private final List<List<String>> held = new ArrayList<>();
    private List<Field> fields = List.of();
    private TextTable table = new TextTable(List.of(), column -> false);
    private @Nullable IOException failure;

    public TableSink(OutputStream out) {
        this.out = out;
    }

    @Override
    public synchronized void open(Schema schema) {
        fields = schema.fields();
        table = new TextTable(fields.stream().map(Field::name).toList(), column -> isNumber(fields.get(column)));
    }

    @Override
    public synchronized void accept(Row row) throws IOException {
        if (held.isEmpty()) {
            CompletableFuture.delayedExecutor(HOLD_MS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::show);
        }
        held.add(fields.stream()
                .map(field -> Objects.requireNonNullElse(ValueText.of(row, field), "NULL"))
                .toList());
        if (held.size() == MAX_HELD_ROWS) {
            show();
        }
        throwIfFailed();
    }

    /** A terminal can't go back. It only has to show the rows that it holds before a checkpoint passes them. */
    @Override
    public void openAt(Schema schema, byte @Nullable [] position) {
        open(schema);
    }

    @Override
    public byte[] position() {
        return new byte[0];
    }

    @Override
    public synchronized void force() throws IOException {
        if (!held.isEmpty()) {
            show();
        }
        throwIfFailed();
    }

    @Override
    public synchronized void close() throws IOException {
        show();
        throwIfFailed();
    }

    @Override
    public boolean mayBlock() {
        return true;
    }

    private synchronized void show() {
        String text = table.lines(held);
        held.clear();
        try {
            out.write(text.getBytes(StandardCharsets.UTF_8));
            out.flush();
        } catch (IOException e) {
            failure = e;
        }
    }

    private static boolean isNumber(Field field) {
        return field instanceof LongField || field instanceof DoubleField || field instanceof DecimalField;
    }

    private void throwIfFailed() throws IOException {
        if (failure != null) {
            throw new IOException("can't write to standard output: " + failure.getMessage(), failure);
        }
    }
}
