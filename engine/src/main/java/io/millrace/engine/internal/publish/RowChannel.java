package io.millrace.engine.internal.publish;

import io.millrace.row.internal.FlatRow;

/** The quick way for a publisher's single rows. */
public interface RowChannel {
    /** Takes the row if that needs no waiting. After a false, the {@link InputChannel} waits, or says what is wrong. */
    boolean tryOffer(FlatRow row);
}
