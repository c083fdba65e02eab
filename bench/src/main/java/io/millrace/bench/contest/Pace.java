package io.millrace.bench.contest;

/** Says when each event is to be sent. The sending thread owns it. */
public interface Pace {
    /** Every event is due at once. */
    Pace FLAT_OUT = () -> true;

    /** Whether the next event is due. After a true, the caller sends exactly one. */
    boolean tryNext();

    /** Spins until the next event is due. */
    default void awaitNext() {
        while (!tryNext()) {
            Thread.onSpinWait();
        }
    }
}
