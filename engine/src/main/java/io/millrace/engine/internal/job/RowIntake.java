package io.millrace.engine.internal.job;

import io.millrace.row.internal.FlatRow;

/** The part of an {@link Intake} that takes a publisher's single rows. One producer thread owns it. */
interface RowIntake {
    boolean offer(FlatRow row, long timeoutNs);
}
