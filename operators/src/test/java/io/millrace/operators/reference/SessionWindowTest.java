package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.internal.spec.SessionSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions, which rows out of order extend and merge. */
class SessionWindowTest implements TrialTests.Small, TrialTests.Freeing {
    private static final long GAP_NS = 2 * SECOND_NS;

    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, Measures.MERGING, SessionWindowTest::trial);
    }

    static List<Trial> freeing() {
        return small();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void matchesItsReferenceOverManyKeys(boolean isInOrder) throws IOException {
        trial(new Feed(KeyShape.of(Domain.SYMBOL), 600, 3000, 18, isInOrder, 0), Measures.EXACT, 0)
                .runOnce();
    }

    @Test
    void matchesItsReferenceOverAKeysManySessions() throws IOException {
        trial(new Feed(KeyShape.of(Domain.SYMBOL), 2, 400, 400, false, 0), Measures.EXACT, 1)
                .runEveryWay();
    }

    private static Trial trial(Feed feed, Measures measures, int number) {
        long latenessNs = number % 2 * 8 * SECOND_NS;
        return new Trial(
                measures + ", late by " + latenessNs / SECOND_NS,
                new SessionSpec(GAP_NS, measures.grouping(feed.shape()), true, latenessNs),
                () -> new Sessions(measures, latenessNs),
                feed);
    }

    /** Its rows are in order of arrival. */
    private record Session(List<Event> rows) {
        List<Object> key() {
            return rows.get(0).key();
        }

        long startNs() {
            return rows.stream().mapToLong(Event::timeNs).min().orElseThrow();
        }

        long endNs() {
            return rows.stream().mapToLong(Event::timeNs).max().orElseThrow() + GAP_NS;
        }
    }

    private static final class Sessions extends Reference {
        private final Measures measures;
        private final long latenessNs;
        private final List<Session> open = new ArrayList<>();

        Sessions(Measures measures, long latenessNs) {
            this.measures = measures;
            this.latenessNs = latenessNs;
        }

        @Override
        void onRow(Event row) {
            if (row.timeNs() < minus(reachedNs, latenessNs)) {
                late(row);
            } else if (admits(measures, List.of(), row)) {
                List<Session> touched = open.stream()
                        .filter(session -> session.key().equals(row.key())
                                && session.startNs() < row.timeNs() + GAP_NS
                                && row.timeNs() < session.endNs())
                        .toList();
                open.removeAll(touched);
                open.add(new Session(
                        Stream.concat(touched.stream().flatMap(session -> session.rows.stream()), Stream.of(row))
                                .sorted(Comparator.comparingLong(Event::serial))
                                .toList()));
            }
        }

        @Override
        OptionalLong onWatermark(Mark mark) {
            open.sort(Comparator.comparingLong(Session::endNs)
                    .thenComparingLong(session -> session.rows.get(0).serial()));
            while (!open.isEmpty() && open.get(0).endNs() <= minus(reachedNs, latenessNs)) {
                Session session = open.remove(0);
                emitWindow(session.key(), session.startNs(), session.endNs(), measures.over(session.rows), 0);
            }
            return OptionalLong.of(minus(mark.timeNs(), latenessNs));
        }

        @Override
        Optional<Set<List<Object>>> keys() {
            return Optional.of(open.stream().map(Session::key).collect(Collectors.toSet()));
        }
    }
}
