package io.millrace.operators.reference;

import io.millrace.operators.reference.Input.Side;
import java.util.List;

/** What an operator does about an input. */
sealed interface Output {
    /** A row that goes on. */
    record Result(List<Object> values, long timeNs, int revision) implements Output {}

    /** A watermark that goes on. */
    record Passed(long watermarkNs) implements Output {}

    /** A row that was reported as late. */
    record Late(Side side, long serial, long timeNs) implements Output {}

    /** A row that was reported as bad. */
    record Bad(long serial) implements Output {}
}
