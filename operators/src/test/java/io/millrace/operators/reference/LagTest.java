package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.RowMapper;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.LagSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.row.FieldType;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lags of few and of many rows, of each kind of value, with and without conditions and a time to live. */
class LagTest implements TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 6 * SECOND_NS;
    private static final String CONDITION = "isLarge";
    private static final List<String> FIELDS = List.of("qty", "note", "wide", "score", "price");

    /** The rows that a lag remembers. */
    private enum Of {
        ALL,
        VALUES,
        /** Those with a quantity over 2. The condition is NULL where the quantity is. */
        LARGE,
        LARGE_VALUES;

        boolean hasCondition() {
            return this == LARGE || this == LARGE_VALUES;
        }

        boolean skipsNulls() {
            return this == VALUES || this == LARGE_VALUES;
        }
    }

    /** No row of a feed is further behind, so all are answered, while older values go. */
    private static final Duration LATENESS = Duration.ofSeconds(16);

    private record Back(String field, int rows, Of of) {}

    /** A step with a condition makes a row of arguments from each of its rows, as it does in SQL. */
    private record Lags(String name, List<Back> all, boolean isByTime) {
        Lags byTime() {
            return new Lags(name + ", by time", all, true);
        }

        boolean isProjected() {
            return all.stream().anyMatch(back -> back.of.hasCondition());
        }
    }

    private static final List<Lags> ALL = List.of(
            lags("the last number", new Back("price", 1, Of.VALUES)),
            lags(
                    "numbers in the slot",
                    new Back("qty", 8, Of.ALL),
                    new Back("wide", 3, Of.VALUES),
                    new Back("score", 1, Of.ALL),
                    new Back("wide", 8, Of.ALL)),
            lags("text", new Back("note", 1, Of.VALUES), new Back("note", 8, Of.ALL), new Back("digits", 2, Of.VALUES)),
            lags(
                    "many rows",
                    new Back("qty", 9, Of.VALUES),
                    new Back("note", 9, Of.ALL),
                    new Back("wide", 20, Of.VALUES)),
            lags("conditions on numbers", new Back("price", 2, Of.LARGE_VALUES), new Back("wide", 1, Of.LARGE)),
            lags(
                    "conditions on text",
                    new Back("note", 9, Of.LARGE_VALUES),
                    new Back("note", 2, Of.LARGE),
                    new Back("qty", 1, Of.VALUES)),
            many(32),
            many(33),
            many(60));

    static List<Trial> small() {
        return Trials.of(
                KeyShape.FEW, ALL, (feed, lags, number) -> trial(feed, lags, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    static List<Trial> byTime() {
        return Trials.of(
                KeyShape.FEW,
                ALL.subList(0, 7).stream().map(Lags::byTime).toList(),
                (feed, lags, number) -> trial(feed, lags, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    static List<Trial> everyKey() {
        return Trials.of(KeyShape.ALL, ALL.subList(0, 1), (feed, lags, number) -> trial(feed, lags, FOREVER_NS));
    }

    static List<Trial> large() {
        return List.of(
                trial(Feed.large(KeyShape.of(Domain.DENSE, Domain.SYMBOL), 0), ALL.get(0), FOREVER_NS),
                trial(Feed.large(KeyShape.of(Domain.TEXT), 1), lags("text", new Back("note", 1, Of.LARGE)), TTL_NS));
    }

    static List<Trial> freeing() {
        return Trials.of(
                List.of(KeyShape.of(Domain.TEXT)),
                Stream.concat(ALL.stream(), ALL.stream().limit(4).map(Lags::byTime))
                        .toList(),
                (feed, lags, number) -> trial(feed, lags, TTL_NS));
    }

    @ParameterizedTest
    @MethodSource({"small", "byTime", "everyKey"})
    void matchesItsReference(Trial trial) throws IOException {
        trial.runEveryWay();
    }

    private static Lags lags(String name, Back... all) {
        return new Lags(name, List.of(all), false);
    }

    /** Past 32 none lies in the slot, and past 64 fields a row has a second word of presence bits. */
    private static Lags many(int count) {
        return new Lags(
                count + " lags",
                IntStream.range(0, count)
                        .mapToObj(i ->
                                new Back(FIELDS.get(i % FIELDS.size()), 1 + i % 3, i % 2 == 0 ? Of.VALUES : Of.ALL))
                        .toList(),
                false);
    }

    private static Trial trial(Feed feed, Lags lags, long ttlNs) {
        Schema input = Event.schema(feed.shape());
        Schema values = lags.isProjected() ? argumentsOf(input) : input;
        Schema.Builder output = Schema.builder();
        input.fields().forEach(field -> output.field(field.name(), field.type()));
        List<LagSpec.Field> fields = new ArrayList<>();
        for (Back back : lags.all) {
            output.field("lag" + fields.size(), input.field(back.field).type());
            fields.add(new LagSpec.Field(
                    Column.of(values.field(back.field)),
                    back.rows,
                    back.of.hasCondition() ? Column.of(values.field(CONDITION)) : null,
                    back.of.skipsNulls()));
        }
        RowMapper arguments = (row, out) -> {
            input.fields().forEach(field -> out.setFrom(values.field(field.name()), row, field));
            Payload.check(row);
            Long qty = (Long) row.value(input.field("qty"));
            return out.setValue(values.field(CONDITION), qty == null ? null : qty > 2);
        };
        LagSpec spec = new LagSpec(
                new KeySelector(input, feed.shape().names()),
                output.build(),
                ttlNs,
                lags.name,
                lags.name,
                values,
                lags.isProjected() ? () -> arguments : null,
                fields,
                lags.isByTime,
                LATENESS);
        return new Trial(
                lags.name + (ttlNs == FOREVER_NS ? "" : ", mortal"),
                spec,
                () -> new Lagging(input, lags, new MortalRows(ttlNs)),
                feed);
    }

    private static Schema argumentsOf(Schema input) {
        Schema.Builder schema = Schema.builder().field(CONDITION, FieldType.BOOLEAN);
        input.fields().forEach(field -> schema.field(field.name(), field.type()));
        return schema.build();
    }

    private static final class Lagging extends Reference {
        private final Schema input;
        private final Lags lags;
        private final MortalRows groups;

        Lagging(Schema input, Lags lags, MortalRows groups) {
            this.input = input;
            this.lags = lags;
            this.groups = groups;
        }

        @Override
        void onRow(Event row) {
            if (lags.isProjected() && row.payload().isPoison()) {
                bad(row);
                return;
            }
            List<Event> earlier = groups.before(row, reachedNs);
            List<Object> results = new ArrayList<>();
            for (Back back : lags.all) {
                List<Event> remembered = earlier.stream()
                        .filter(each -> remembers(back, each) && (!lags.isByTime || each.timeNs() <= row.timeNs()))
                        .sorted(Comparator.comparingLong(each -> lags.isByTime ? each.timeNs() : 0))
                        .toList();
                int index = remembered.size() - back.rows;
                results.add(index < 0 ? null : valueOf(back, remembered.get(index)));
            }
            // Any row prolongs a key's life, but only one that is remembered begins it.
            if (earlier.isEmpty() && lags.all.stream().noneMatch(back -> remembers(back, row))) {
                groups.remove(row.key());
            } else {
                groups.add(row, reachedNs);
            }
            emit(concat(row.values(), results), row.timeNs());
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }

        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(groups.keys(reachedNs));
        }

        private boolean remembers(Back back, Event row) {
            Long qty = row.payload().qty();
            return (!back.of.hasCondition() || (qty != null && qty > 2))
                    && (!back.of.skipsNulls() || valueOf(back, row) != null);
        }

        private Object valueOf(Back back, Event row) {
            return row.values().get(input.field(back.field).index());
        }
    }
}
