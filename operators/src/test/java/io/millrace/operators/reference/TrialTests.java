package io.millrace.operators.reference;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The tests that steps share. A step's test class implements those for which it has a static method of trials. */
interface TrialTests {
    /** The trials of {@code small()} run in every way. */
    interface Small {
        @ParameterizedTest
        @MethodSource("small")
        default void matchesItsReference(Trial trial) throws IOException {
            trial.runEveryWay();
        }
    }

    /** Those of {@code large()} have many keys, or many rows for a key, and run once. */
    interface Large {
        @ParameterizedTest
        @MethodSource("large")
        default void matchesItsReferenceOverManyRows(Trial trial) throws IOException {
            trial.runOnce();
        }
    }

    /** Those of {@code freeing()} have to end with no state. */
    interface Freeing {
        @ParameterizedTest
        @MethodSource("freeing")
        default void freesItsState(Trial trial) {
            trial.checkThatStateIsFreed();
        }
    }
}
