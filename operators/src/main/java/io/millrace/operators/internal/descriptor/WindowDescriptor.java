package io.millrace.operators.internal.descriptor;

import io.millrace.operators.Window;

/** A window as the user asked for it. Its lengths are checked where it is used, so that the error names the step. */
public sealed interface WindowDescriptor extends Window permits GridWindow, SessionWindow, TriggeredWindow {

    /** Whether a late row makes a window fire again. */
    default boolean firesAgain(long latenessNs) {
        return false;
    }

    /** Whether a result is merged from several states. */
    default boolean merges() {
        return false;
    }
}
