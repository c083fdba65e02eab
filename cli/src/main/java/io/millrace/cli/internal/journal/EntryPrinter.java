package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.ResultOptions;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.Sink;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.row.Field;
import io.millrace.row.FieldType;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/** Writes rows of any schemas, with some columns of its own before theirs. Its sink is opened at the first row. One thread owns it. */
final class EntryPrinter implements AutoCloseable {
    private final ResultOptions options;
    private final Terminal terminal;
    private final Map<String, FieldType> leading;
    private final Map<Schema, RowWriter> widened = new HashMap<>();
    private @Nullable Sink sink;
    private @Nullable Schema schema;

    EntryPrinter(ResultOptions options, Terminal terminal, Map<String, FieldType> leading, Path journal) {
        options.file()
                .filter(file -> Files.exists(file)
                        && file.toAbsolutePath()
                                .normalize()
                                .startsWith(journal.toAbsolutePath().normalize()))
                .ifPresent(file -> {
                    throw new UsageException(
                            "writing " + file + " would overwrite a file in the journal's folder: name another");
                });
        options.sink(terminal);
        this.options = options;
        this.terminal = terminal;
        this.leading = leading;
    }

    /** Takes a value for each of its own columns. */
    void print(Row row, List<?> values) throws Exception {
        Sink target = sinkFor(row.schema());
        if (leading.isEmpty()) {
            target.accept(row);
            return;
        }
        RowWriter out = rowFor(row.schema()).clear();
        List<Field> fields = out.schema().fields();
        for (int i = 0; i < fields.size(); i++) {
            if (i < values.size()) {
                out.setValue(fields.get(i), values.get(i));
            } else {
                out.setFrom(fields.get(i), row, row.schema().fields().get(i - values.size()));
            }
        }
        target.accept(out);
    }

    /** Where no row has come, gives the output the heading of these. */
    void openIfEmpty(Schema rows) throws Exception {
        if (sink == null) {
            sinkFor(rows);
        }
    }

    void flush() {
        try {
            if (sink != null) {
                sink.flush();
            }
        } catch (Exception e) {
            LangUtil.rethrowUnchecked(e);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            if (sink != null) {
                sink.close();
            }
        } catch (Exception e) {
            LangUtil.rethrowUnchecked(e);
        } finally {
            sink = null;
        }
    }

    private Sink sinkFor(Schema rows) throws Exception {
        if (sink == null || !rows.equals(schema)) {
            if (sink != null && options.file().isPresent()) {
                throw new IOException(
                        "rows of (" + rows + ") follow rows of (" + schema
                                + "), and one file has one set of columns: pick some with --sink, --from or --until, or redirect standard output");
            }
            close();
            Sink opened = options.sink(terminal);
            opened.open(rowFor(rows).schema());
            sink = opened;
            schema = rows;
        }
        return sink;
    }

    private RowWriter rowFor(Schema rows) {
        return widened.computeIfAbsent(rows, unused -> {
            Schema.Builder all = Schema.builder();
            leading.forEach((name, type) -> {
                String free = name;
                while (rows.find(free).isPresent()) {
                    free = "_" + free;
                }
                all.field(free, type);
            });
            rows.fields().forEach(field -> all.field(field.name(), field.type()));
            return all.build().newRow();
        });
    }
}
