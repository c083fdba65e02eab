package io.millrace.operators.internal.window;

import io.millrace.operators.Window;
import io.millrace.operators.internal.OperatorFactory;

/** A window as the user asked for it. Its lengths are checked where it is used, so that the error names the step. */
public sealed interface WindowSpec extends Window permits GridSpec, SessionSpec, TriggeredSpec {
    /** Checks the window, and gives its operators. It throws {@link IllegalArgumentException} for one that makes no sense. */
    OperatorFactory aggregating(Grouping grouping, long latenessNs, long ttlNs);

    /** Whether a late row makes a result come again. */
    default boolean firesAgain(long latenessNs) {
        return false;
    }

    /** Whether a result is merged from several states. */
    default boolean merges() {
        return false;
    }
}
