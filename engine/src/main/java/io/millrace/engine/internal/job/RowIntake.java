package io.millrace.engine.internal.job;

import io.millrace.row.internal.FlatRow;

/** The quick way for a publisher's single rows. */
interface RowIntake {
    /** Takes the row if that needs no waiting. After a false, the {@link Intake} waits, or says what is wrong. */
    boolean tryOffer(FlatRow row);
}
