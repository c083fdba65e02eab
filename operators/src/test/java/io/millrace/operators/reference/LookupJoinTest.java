package io.millrace.operators.reference;

import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.spec.LookupJoinSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Lookups in a table whose rows are replaced, merged and removed. */
class LookupJoinTest implements TrialTests.Small, TrialTests.Large {
    static List<Trial> small() {
        return Trials.of(KeyShape.ALL, List.of(false, true), LookupJoinTest::trial);
    }

    static List<Trial> large() {
        return List.of(trial(Feed.large(KeyShape.of(Domain.TEXT), 0), false, 0));
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, List.of(false, true), LookupJoinTest::trial);
    }

    @ParameterizedTest
    @MethodSource("freeing")
    void freesItsState(Trial trial) {
        trial.checkThatStateIsFreed(LookupJoinTest::thenDeleteAll);
    }

    private static Trial trial(Feed feed, boolean keepsLastValues, int number) {
        boolean keepsUnmatched = number % 4 < 2;
        RowPredicate deletes = row -> {
            Payload.check(row);
            return Payload.DELETE.equals(row.value(row.schema().field("qty")));
        };
        return new Trial(
                (keepsUnmatched ? "left" : "inner") + (keepsLastValues ? ", of last values" : ""),
                new LookupJoinSpec(
                        Pairs.pairing(feed.shape(), keepsUnmatched, true),
                        new LookupJoinSpec.Updates(deletes, keepsLastValues)),
                () -> new Lookups(keepsUnmatched, keepsLastValues),
                feed);
    }

    private static List<Input> thenDeleteAll(List<Input> inputs) {
        Payload deletion = new Payload(null, Payload.DELETE, null, null, null, null, null, null);
        List<Input> all = new ArrayList<>(inputs);
        List<Event> rows = inputs.stream()
                .filter(Event.class::isInstance)
                .map(Event.class::cast)
                .toList();
        rows.forEach(row ->
                all.add(new Event(Side.RIGHT, row.timeNs(), rows.size() + row.serial(), row.publishedKey(), deletion)));
        return all;
    }

    private static final class Lookups extends Reference {
        private final boolean keepsUnmatched;
        private final boolean keepsLastValues;
        private final Map<List<Object>, List<Object>> table = new HashMap<>();

        Lookups(boolean keepsUnmatched, boolean keepsLastValues) {
            this.keepsUnmatched = keepsUnmatched;
            this.keepsLastValues = keepsLastValues;
        }

        @Override
        void onRow(Event row) {
            List<Object> held = table.get(row.key());
            if (row.side() == Side.LEFT && held == null && !keepsUnmatched) {
                return;
            }
            if (row.payload().isPoison()) {
                bad(row);
            } else if (row.side() == Side.LEFT) {
                emit(Pairs.of(row, held), row.timeNs());
            } else if (Payload.DELETE.equals(row.payload().qty())) {
                table.remove(row.key());
            } else if (Pairs.canMatch(row)) {
                List<Object> values = row.values();
                for (int i = 0; keepsLastValues && held != null && i < values.size(); i++) {
                    values.set(i, values.get(i) == null ? held.get(i) : values.get(i));
                }
                table.put(row.key(), values);
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            return mark.side() == Side.LEFT ? OptionalLong.of(mark.timeNs()) : OptionalLong.empty();
        }

        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(new HashSet<>(table.keySet()));
        }
    }
}
