package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.ListState;
import io.millrace.operators.MapState;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.operators.internal.descriptor.StateDescriptor;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.ProcessSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A keyed function that keeps a value, a list and a map, until one of its key's timers shows and clears them. */
class ProcessTest implements TrialTests.Small, TrialTests.Freeing {
    private static final Schema TEXT_ROW = Schema.builder().string("text").build();
    private static final StringField TEXT = TEXT_ROW.stringField("text");
    private static final State<ValueState> LAST = State.value("last", TEXT_ROW);
    private static final State<ListState> SERIALS = State.list("serials", TEXT_ROW);
    private static final State<MapState> BY_NOTE = State.map("by note", TEXT_ROW, TEXT_ROW);
    private static final int MAX_SERIALS = 3;

    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, List.of(3, 8), ProcessTest::trial);
    }

    static List<Trial> freeing() {
        return small();
    }

    private static Trial trial(Feed feed, int seconds, int number) {
        long periodNs = seconds * SECOND_NS;
        List<String> names = feed.shape().names();
        ProcessSpec spec = new ProcessSpec(
                new KeySelector(Event.schema(feed.shape()), names),
                TEXT_ROW,
                () -> new Diary(periodNs, names),
                List.of((StateDescriptor<?>) LAST, (StateDescriptor<?>) SERIALS, (StateDescriptor<?>) BY_NOTE),
                FOREVER_NS,
                false,
                null,
                "");
        return new Trial("a timer every " + seconds, spec, () -> new Diaries(periodNs), feed);
    }

    private static long dueNs(long timeNs, long periodNs) {
        return (Math.floorDiv(timeNs, periodNs) + 1) * periodNs;
    }

    private record Diary(long periodNs, List<String> keyNames) implements KeyedFunction {
        @Override
        public void onRow(Row row, KeyContext key, RowEmitter out) {
            String serial = Long.toString(Payload.serialOf(row));
            ListState serials = key.state(SERIALS);
            MapState byNote = key.state(BY_NOTE);
            key.state(LAST).edit().set(TEXT, Payload.noteOf(row));
            serials.add().set(TEXT, serial);
            if (serials.size() > MAX_SERIALS) {
                serials.removeFirst();
            }
            Row note = byNote.newKey().set(TEXT, Payload.noteOf(row));
            if (!byNote.remove(note)) {
                byNote.edit(note).set(TEXT, serial);
            }
            key.setTimer(dueNs(key.timeNs(), periodNs));
            out.add().set(TEXT, serial + " of " + byNote.size());
            Payload.check(row);
        }

        @Override
        public void onTimer(KeyContext key, RowEmitter out) {
            Row last = key.state(LAST).get();
            ListState serials = key.state(SERIALS);
            Map<Object, Object> byNote = new LinkedHashMap<>();
            key.state(BY_NOTE).forEach((note, serial) -> byNote.put(note.value(TEXT), serial.value(TEXT)));
            out.add()
                    .set(
                            TEXT,
                            Arrays.asList(
                                            keyNames.stream()
                                                    .map(name -> key.key()
                                                            .value(key.key()
                                                                    .schema()
                                                                    .field(name)))
                                                    .toList(),
                                            last == null ? null : last.value(TEXT),
                                            IntStream.range(0, serials.size())
                                                    .mapToObj(
                                                            i -> serials.get(i).get(TEXT))
                                                    .toList(),
                                            byNote)
                                    .toString());
            key.state(LAST).clear();
            serials.clear();
            key.state(BY_NOTE).clear();
        }
    }

    private static final class Diaries extends Reference {
        private record Timer(long dueNs, List<Object> key) {}

        private final long periodNs;
        private final Map<List<Object>, List<Event>> sinceTimer = new HashMap<>();

        /** In the order in which they were first set. */
        private final List<Timer> timers = new ArrayList<>();

        Diaries(long periodNs) {
            this.periodNs = periodNs;
        }

        @Override
        void onRow(Event row) {
            if (row.payload().isPoison()) {
                bad(row);
                return;
            }
            List<Event> rows = sinceTimer.computeIfAbsent(row.key(), unused -> new ArrayList<>());
            rows.add(row);
            emit(List.of(row.serial() + " of " + byNote(rows).size()), row.timeNs());
            Timer timer = new Timer(dueNs(row.timeNs(), periodNs), row.key());
            if (timer.dueNs <= reachedNs) {
                fire(timer.key, reachedNs);
            } else if (!timers.contains(timer)) {
                timers.add(timer);
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            timers.sort(Comparator.comparingLong(Timer::dueNs));
            while (!timers.isEmpty() && timers.get(0).dueNs <= reachedNs) {
                Timer timer = timers.remove(0);
                fire(timer.key, timer.dueNs);
            }
            return OptionalLong.of(mark.timeNs());
        }

        /** A key with state always has a timer. */
        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(timers.stream().map(Timer::key).collect(Collectors.toSet()));
        }

        private void fire(List<Object> key, long timeNs) {
            List<Event> rows = Objects.requireNonNullElse(sinceTimer.remove(key), List.of());
            List<Object> shown = Arrays.asList(
                    key,
                    rows.isEmpty() ? null : rows.get(rows.size() - 1).payload().note(),
                    rows.stream()
                            .skip(Math.max(0, rows.size() - MAX_SERIALS))
                            .map(Event::serial)
                            .toList(),
                    byNote(rows));
            emit(List.of(shown.toString()), timeNs);
        }

        private static Map<String, Long> byNote(List<Event> rows) {
            Map<String, Long> byNote = new LinkedHashMap<>();
            for (Event row : rows) {
                if (byNote.remove(row.payload().note()) == null) {
                    byNote.put(row.payload().note(), row.serial());
                }
            }
            return byNote;
        }
    }
}
