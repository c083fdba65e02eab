package io.millrace.cli.internal;

import io.millrace.connectors.files.internal.ValueText;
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
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Shows rows as a table for a person. It holds them for a moment, so that columns can be sized to fit; if a later row needs
 * more room, the heading is shown again.
 */
final class TableSink implements DurableSink {
    private static final long HOLD_MS = 100;
    private static final int MAX_HELD_ROWS = 1000;

    /** A longer value is shown whole, but doesn't widen its column. */
    private static final int MAX_WIDTH = 48;

    private final OutputStream out;
    private final List<String[]> held = new ArrayList<>();
    private List<Field> fields = List.of();
    private int[] widths = new int[0];
    private boolean headingFits;
    private @Nullable IOException failure;

    TableSink(OutputStream out) {
        this.out = out;
    }

    @Override
    public synchronized void open(Schema schema) {
        fields = schema.fields();
        widths = fields.stream()
                .mapToInt(field -> width(Terminal.printable(field.name())))
                .toArray();
    }

    @Override
    public synchronized void accept(Row row) throws IOException {
        if (held.isEmpty()) {
            CompletableFuture.delayedExecutor(HOLD_MS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::show);
        }
        held.add(fields.stream()
                .map(field -> Terminal.printable(Objects.requireNonNullElse(ValueText.of(row, field), "NULL")))
                .toArray(String[]::new));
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
        for (String[] cells : held) {
            for (int i = 0; i < cells.length; i++) {
                int needed = Math.min(width(cells[i]), MAX_WIDTH);
                headingFits &= needed <= widths[i];
                widths[i] = Math.max(widths[i], needed);
            }
        }
        StringBuilder text = new StringBuilder();
        if (!headingFits) {
            append(
                    text,
                    fields.stream()
                            .map(field -> Terminal.printable(field.name()))
                            .toArray(String[]::new));
            append(text, Arrays.stream(widths).mapToObj("-"::repeat).toArray(String[]::new));
            headingFits = true;
        }
        held.forEach(cells -> append(text, cells));
        held.clear();
        try {
            out.write(text.toString().getBytes(StandardCharsets.UTF_8));
            out.flush();
        } catch (IOException e) {
            failure = e;
        }
    }

    private void append(StringBuilder text, String[] cells) {
        for (int i = 0; i < cells.length; i++) {
            Field field = fields.get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - width(cells[i])));
            boolean last = i == cells.length - 1;
            if (field instanceof LongField || field instanceof DoubleField || field instanceof DecimalField) {
                text.append(padding).append(cells[i]);
            } else {
                text.append(cells[i]).append(last ? "" : padding);
            }
            text.append(last ? "\n" : "  ");
        }
    }

    private void throwIfFailed() throws IOException {
        if (failure != null) {
            throw new IOException("can't write to standard output: " + failure.getMessage(), failure);
        }
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
