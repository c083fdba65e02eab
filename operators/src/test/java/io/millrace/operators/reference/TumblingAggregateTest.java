package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.Windows;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.spec.TumblingSpec;
import java.time.Duration;
import java.util.List;

/** Tumbling windows, with and without lateness. */
class TumblingAggregateTest implements TrialTests.Small, TrialTests.Large, TrialTests.Freeing {
    static List<Trial> small() {
        return Trials.of(KeyShape.ALL, Measures.ALL, TumblingAggregateTest::trial);
    }

    static List<Trial> large() {
        return List.of(
                trial(Feed.large(KeyShape.of(Domain.SCATTERED), 0), Measures.COUNT, 0),
                trial(Feed.large(KeyShape.of(Domain.TEXT), 1), Measures.CANDLE, 1));
    }

    static List<Trial> freeing() {
        return Trials.of(KeyShape.FEW, Measures.ALL, TumblingAggregateTest::trial);
    }

    private static Trial trial(Feed feed, Measures measures, int number) {
        long sizeNs = 10 * SECOND_NS;
        long latenessNs = List.of(0, 4, 0, 12).get(number % 4) * SECOND_NS;
        TumblingSpec spec = new TumblingSpec(
                (GridWindow) Windows.tumbling(Duration.ofNanos(sizeNs)),
                measures.grouping(feed.shape()),
                true,
                latenessNs);
        return new Trial(
                measures + ", late by " + latenessNs / SECOND_NS,
                spec,
                () -> new GridReference(measures, sizeNs, sizeNs, latenessNs),
                feed);
    }
}
