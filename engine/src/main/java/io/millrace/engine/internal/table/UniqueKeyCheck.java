package io.millrace.engine.internal.table;

import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.mask.InputMask;
import io.millrace.operators.KeyContext;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.keyedstate.StateTtl;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.row.Field;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.row.internal.RowText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a table that has two different rows for one key, since a lookup would keep only one. It sees the rows as the join will, after
 * any filter or subquery. A key with a NULL matches nothing, and may repeat. Any thread may use it.
 */
public final class UniqueKeyCheck {
    private static final int MAX_KEY_CHARS = 200;
    private static final Schema PLACE =
            Schema.builder().int64("source").int64("position").build();
    private static final LongField SOURCE = PLACE.longField("source");
    private static final LongField POSITION = PLACE.longField("position");
    private static final State<ValueState> FIRST = State.value("first", PLACE);

    private final Node rows;
    private final List<Field> keys;
    private final State<ValueState> firstRow;
    private final String table;
    private final String takingLast;
    private final List<InputNode> inputs = new ArrayList<>();
    private final Map<InputNode, Optional<InputMask>> masks = new HashMap<>();
    private final List<TableSource> sources = new ArrayList<>();
    private final Set<TableSource> ended = new HashSet<>();
    private @Nullable DetachedChain run;
    private int reading;
    private @Nullable String clash;
    private final Set<Repeat> warned = EnumSet.noneOf(Repeat.class);

    private enum Repeat {
        EQUAL,
        DIFFERENT
    }

    private UniqueKeyCheck(Node rows, List<String> keys, String table, String takingLast) {
        this.rows = rows;
        this.keys = keys.stream().map(rows.schema()::field).toList();
        this.firstRow = State.value("row", rows.schema());
        this.table = table;
        this.takingLast = takingLast;
    }

    /**
     * Has a node's rows checked, if they all come from {@link TableSource}s.
     *
     * @param table its name, quoted
     * @param takingLast how a user asks for each key's last row
     */
    public static void require(Node rows, List<String> keys, String table, String takingLast) {
        UniqueKeyCheck check = new UniqueKeyCheck(rows, keys, table, takingLast);
        if (check.findSources(rows, new HashSet<>())) {
            check.sources.forEach(source -> source.add(check));
        }
    }

    /** A row that a journal has already was accepted then, and its job has to go on. */
    synchronized void onRow(TableSource source, FlatRow row, boolean isJournaled) throws IOException {
        if (ended.contains(source)) {
            return;
        }
        if (run == null) {
            run = new DetachedChain(rows, finder());
        }
        reading = sources.indexOf(source);
        clash = null;
        InputNode input = inputs.get(reading);
        Optional<InputMask> mask =
                masks.computeIfAbsent(input, unused -> Optional.ofNullable(InputMask.of(input, FlatRow.MAX_BYTES)));
        run.onRow(input, mask.isPresent() ? mask.get().apply(row) : row);
        if (clash != null && !isJournaled) {
            throw new IOException(
                    clash + ", and a lookup would match only one: remove one, join on equal values that tell"
                            + " them apart, or " + takingLast + " to take each key's last row");
        }
        if (clash != null) {
            warnOnce(Repeat.DIFFERENT, clash + ". The journal has loaded both, so the last one holds");
        }
    }

    synchronized void onEnd(TableSource source) {
        ended.add(source);
        if (ended.size() == sources.size()) {
            forget();
        }
    }

    synchronized void onRewind(TableSource source) {
        ended.remove(source);
        forget();
    }

    synchronized void forget() {
        if (run != null) {
            run.close();
            run = null;
        }
    }

    private boolean findSources(Node node, Set<Node> seen) {
        if (!seen.add(node)) {
            return true;
        }
        if (node instanceof InputNode input && input.source() instanceof TableSource source) {
            inputs.add(input);
            sources.add(source);
            return true;
        }
        return !node.upstream().isEmpty() && node.upstream().stream().allMatch(from -> findSources(from, seen));
    }

    private ProcessSpec finder() {
        return new ProcessSpec(
                new KeySelector(rows.schema(), keys.stream().map(Field::name).toList()),
                rows.schema(),
                () -> this::find,
                List.of((StateDescriptor<?>) FIRST, (StateDescriptor<?>) firstRow),
                StateTtl.FOREVER_NS,
                false,
                "",
                "");
    }

    private void find(Row row, KeyContext key, RowEmitter unused) {
        for (Field field : keys) {
            if (row.isNull(field)) {
                return;
            }
        }
        TableSource source = sources.get(reading);
        ValueState state = key.state(FIRST);
        Row first = state.get();
        if (first == null) {
            state.edit().set(SOURCE, reading).set(POSITION, source.position());
            key.state(firstRow).set(row);
            return;
        }
        String places = sources.get((int) first.get(SOURCE)).describe(first.get(POSITION)) + " and "
                + source.describe(source.position());
        List<Field> fields = rows.schema().fields();
        if (RowText.of(row, fields)
                .equals(RowText.of(Objects.requireNonNull(key.state(firstRow).get()), fields))) {
            warnOnce(
                    Repeat.EQUAL,
                    "the table " + table + " has the same row twice, at " + places
                            + ". It matches once, as does any other that repeats");
            return;
        }
        clash = "the table " + table + " has two different rows"
                + (keys.isEmpty() ? "" : " for " + RowText.shorten(RowText.of(row, keys), MAX_KEY_CHARS))
                + ", at " + places;
    }

    private void warnOnce(Repeat kind, String message) {
        if (warned.add(kind)) {
            System.getLogger("io.millrace.engine").log(System.Logger.Level.WARNING, message);
        }
    }
}
