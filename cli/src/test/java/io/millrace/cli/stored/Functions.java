package io.millrace.cli.stored;

import io.millrace.operators.CustomAggregate;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The user's code in the stored journals. What it computes may not change. */
final class Functions {
    static final Schema TEXT_ROW = Schema.builder().string("text").build();
    static final Schema NUMBER_ROW = Schema.builder().int64("number").build();
    static final StringField TEXT = TEXT_ROW.stringField("text");
    static final LongField NUMBER = NUMBER_ROW.longField("number");
    static final State<ValueState> LAST = State.value("last", TEXT_ROW);
    static final State<ListState> TEXTS = State.list("texts", TEXT_ROW);
    static final State<ListState> NUMBERS = State.list("numbers", NUMBER_ROW);
    static final State<MapState> BY_NOTE = State.map("by note", TEXT_ROW, NUMBER_ROW);

    private static final long SECOND_NS = TimeUnit.SECONDS.toNanos(1);

    /** No clock gets there, so only the end of the input fires such a timer. */
    private static final long FAR_FUTURE_NS = TimeUnit.DAYS.toNanos(280 * 365);

    private Functions() {}

    static long quantity(Row row) {
        return Objects.requireNonNullElse((Long) row.value(row.schema().field("qty")), 9L);
    }

    static String spell(Row row) {
        return quantity(row) + "/" + row.value(row.schema().field("note"));
    }

    static void foldText(Row previous, Row row, RowWriter next) {
        next.set(TEXT, Integer.toString(((previous == null ? "" : previous.get(TEXT)) + spell(row)).hashCode(), 36));
    }

    static void foldNumber(Row previous, Row row, RowWriter next) {
        next.set(NUMBER, ((previous == null ? 1 : previous.get(NUMBER)) * 31 + quantity(row)) % 10_007);
    }

    static void list(long startNs, long endNs, List<Row> rows, RowEmitter out) {
        out.add().set(TEXT, startNs + " " + rows.stream().map(Functions::spell).toList());
    }

    /** Sums the squares of the quantities. */
    static final class Squares implements CustomAggregate {
        @Override
        public Schema stateSchema() {
            return NUMBER_ROW;
        }

        @Override
        public Schema resultSchema() {
            return NUMBER_ROW;
        }

        @Override
        public void add(RowWriter state, Row row) {
            state.set(NUMBER, (state.isNull(NUMBER) ? 0 : state.get(NUMBER)) + quantity(row) * quantity(row));
        }

        @Override
        public void merge(RowWriter state, Row other) {
            state.set(NUMBER, state.get(NUMBER) + other.get(NUMBER));
        }

        @Override
        public void finish(Row state, RowWriter result) {
            result.set(NUMBER, state.get(NUMBER));
        }
    }

    /** Uses every kind of state and both kinds of timer, and shows all that it has whenever one fires. */
    static final class Diary implements KeyedFunction {
        @Override
        public boolean usesClock() {
            return true;
        }

        @Override
        public void onRow(Row row, KeyContext key, RowEmitter out) {
            key.state(LAST).edit().set(TEXT, spell(row));
            key.state(TEXTS).add().set(TEXT, spell(row));
            key.state(NUMBERS).add().set(NUMBER, quantity(row));
            for (ListState list : List.of(key.state(TEXTS), key.state(NUMBERS))) {
                if (list.size() > 3) {
                    list.removeFirst();
                }
            }
            MapState byNote = key.state(BY_NOTE);
            Row note = byNote.newKey().setValue(TEXT, row.value(row.schema().field("note")));
            if (quantity(row) < 0) {
                byNote.remove(note);
            } else {
                byNote.edit(note).set(NUMBER, quantity(row));
            }
            key.setTimer(key.timeNs() + 7 * SECOND_NS);
            if (quantity(row) > 5) {
                key.setClockTimer(FAR_FUTURE_NS + key.timeNs() % (3 * SECOND_NS));
            }
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            List<Object> seen = new ArrayList<>(List.of(key.timeNs(), key.key().toMap()));
            seen.add(
                    key.state(LAST).get() == null ? null : key.state(LAST).get().toMap());
            for (ListState list : List.of(key.state(TEXTS), key.state(NUMBERS))) {
                IntStream.range(0, list.size())
                        .forEach(i -> seen.add(list.get(i).toMap()));
            }
            key.state(BY_NOTE).forEach((note, value) -> seen.add(note.toMap() + "=" + value.toMap()));
            out.add().set(TEXT, seen.toString());
        }
    }
}
