package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.Windows;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.spec.SlidingSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sliding windows that overlap or leave gaps. */
class SlidingWindowTest implements TrialTests.Freeing {
    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, Measures.MERGING, SlidingWindowTest::trial);
    }

    /** Aggregates that merge exactly are added up afresh in a short window, and around a pivot in a long one. */
    static List<Trial> exact() {
        KeyShape shape = KeyShape.of(Domain.SYMBOL);
        return List.of(
                trial(Feed.small(shape, 1), Measures.EXACT, 8, 2, 5),
                trial(Feed.small(shape, 4), Measures.EXACT, 6, 1, 0),
                trial(Feed.small(shape, 2), Measures.EXACT, 25, 1, 0),
                trial(Feed.small(shape, 3), Measures.EXACT, 25, 2, 5));
    }

    static List<Trial> freeing() {
        return small();
    }

    @ParameterizedTest
    @MethodSource({"small", "exact"})
    void matchesItsReference(Trial trial) throws IOException {
        trial.runEveryWay();
    }

    @Test
    void matchesItsReferenceOverManyKeys() throws IOException {
        trial(new Feed(KeyShape.of(Domain.SYMBOL), 3000, 6000, 18, false, 0), Measures.EXACT, 8, 2, 0)
                .runOnce();
    }

    private static Trial trial(Feed feed, Measures measures, int number) {
        return trial(
                feed,
                measures,
                List.of(8, 9, 3, 10).get(number % 4),
                List.of(2, 6, 5, 4).get(number % 4),
                number / 4 % 2 * 5);
    }

    private static Trial trial(Feed feed, Measures measures, int sizeSeconds, int slideSeconds, int latenessSeconds) {
        long sizeNs = sizeSeconds * SECOND_NS;
        long slideNs = slideSeconds * SECOND_NS;
        long latenessNs = latenessSeconds * SECOND_NS;
        SlidingSpec spec = new SlidingSpec(
                (GridWindow) Windows.sliding(Duration.ofNanos(sizeNs), Duration.ofNanos(slideNs)),
                measures.grouping(feed.shape()),
                true,
                latenessNs);
        return new Trial(
                measures + ", " + spec.window() + ", late by " + latenessNs / SECOND_NS,
                spec,
                () -> new GridReference(measures, sizeNs, slideNs, latenessNs),
                feed);
    }
}
