package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;
import static io.millrace.operators.reference.MortalRows.FOREVER_NS;

import io.millrace.operators.RowCombiner;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.spec.RecurrenceSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** A key's number of rows, and the latest value of some fields: states that lie in the slot, and ones too large for it or with text. */
class RecurrenceTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    private static final long TTL_NS = 6 * SECOND_NS;
    private static final List<List<String>> LATEST = List.of(
            List.of(),
            List.of("price", "wide", "score"),
            Collections.nCopies(7, "wide"),
            Collections.nCopies(8, "wide"),
            List.of("note", "qty", "digits"));

    static List<Trial> small() {
        return Trials.of(
                KeyShape.FEW,
                LATEST,
                (feed, latest, number) -> trial(feed, latest, number % 2 == 0 ? FOREVER_NS : TTL_NS));
    }

    static List<Trial> large() {
        return List.of(trial(Feed.large(KeyShape.of(Domain.TEXT), 1), List.of("note"), TTL_NS));
    }

    static List<Trial> freeing() {
        return Trials.of(
                List.of(KeyShape.of(Domain.TEXT)), LATEST, (feed, latest, number) -> trial(feed, latest, TTL_NS));
    }

    /** The count comes first in the state and last in the results. */
    private static Trial trial(Feed feed, List<String> latest, long ttlNs) {
        Schema input = Event.schema(feed.shape());
        Schema.Builder kept = Schema.builder().int64("rows");
        IntStream.range(0, latest.size())
                .forEach(
                        i -> kept.field("latest" + i, input.field(latest.get(i)).type()));
        Schema state = kept.build();
        List<Integer> results =
                Reference.concat(IntStream.rangeClosed(1, latest.size()).boxed().toList(), List.of(0));
        Schema.Builder output = Schema.builder();
        Reference.concat(
                        input.fields(),
                        results.stream().map(state.fields()::get).toList())
                .forEach(field -> output.field(field.name(), field.type()));
        RowCombiner next = (row, last, out) -> {
            Field rows = state.field("rows");
            out.setValue(rows, last.isNull(rows) ? 1 : (Long) last.value(rows) + 1);
            for (int i = 0; i < latest.size(); i++) {
                Field own = state.fields().get(i + 1);
                Field given = input.field(latest.get(i));
                out.setValue(own, row.isNull(given) ? last.value(own) : row.value(given));
            }
            Payload.check(row);
        };
        String name = "the latest of " + latest + (ttlNs == FOREVER_NS ? "" : ", mortal");
        return new Trial(
                name,
                new RecurrenceSpec(
                        new KeySelector(input, feed.shape().names()),
                        output.build(),
                        ttlNs,
                        name,
                        name,
                        state,
                        () -> next,
                        results),
                () -> new Latest(latest.stream().map(input::field).toList(), new MortalRows(ttlNs)),
                feed);
    }

    private static final class Latest extends Reference {
        private final List<Field> fields;
        private final MortalRows groups;

        Latest(List<Field> fields, MortalRows groups) {
            this.fields = fields;
            this.groups = groups;
        }

        @Override
        void onRow(Event row) {
            if (row.payload().isPoison()) {
                bad(row);
                return;
            }
            List<Event> rows = concat(groups.before(row, reachedNs), List.of(row));
            groups.add(row, reachedNs);
            List<Object> values = new ArrayList<>(row.values());
            for (Field field : fields) {
                values.add(rows.stream()
                        .map(each -> each.values().get(field.index()))
                        .filter(Objects::nonNull)
                        .reduce((earlier, later) -> later)
                        .orElse(null));
            }
            values.add((long) rows.size());
            emit(values, row.timeNs());
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return OptionalLong.of(mark.timeNs());
        }

        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(groups.keys(reachedNs));
        }
    }
}
