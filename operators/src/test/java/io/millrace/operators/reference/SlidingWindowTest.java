package io.millrace.operators.reference;

import static io.millrace.operators.reference.Feed.SECOND_NS;

import io.millrace.operators.Windows;
import io.millrace.operators.internal.descriptor.GridWindow;
import io.millrace.operators.internal.spec.SlidingSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sliding windows that overlap or leave gaps. */
class SlidingWindowTest {
    static List<Trial> small() {
        return Trials.of(KeyShape.FEW, Measures.MERGING, SlidingWindowTest::trial);
    }

    static List<Trial> freeing() {
        return small();
    }

    @ParameterizedTest
    @MethodSource("small")
    void matchesItsReference(Trial trial) throws IOException {
        trial.runEveryWay();
    }

    @ParameterizedTest
    @MethodSource("freeing")
    void freesItsState(Trial trial) {
        trial.checkThatStateIsFreed();
    }

    private static Trial trial(Feed feed, Measures measures, int number) {
        long sizeNs = List.of(8, 9, 3, 10).get(number % 4) * SECOND_NS;
        long slideNs = List.of(2, 6, 5, 4).get(number % 4) * SECOND_NS;
        long latenessNs = number / 4 % 2 * 5 * SECOND_NS;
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
