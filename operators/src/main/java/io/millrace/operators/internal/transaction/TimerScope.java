package io.millrace.operators.internal.transaction;

/** Sets what timers give apart from the row during which they fire, so that it neither answers that row nor decides on it. The step's thread owns it. */
public interface TimerScope {
    void begin();

    void end();
}
