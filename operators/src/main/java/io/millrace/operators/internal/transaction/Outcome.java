package io.millrace.operators.internal.transaction;

/**
 * Whether a step keeps what its current row changed. The step answers as if it did, passes the result on, and decides when that call
 * returns. Meanwhile later steps on the same thread can refuse the row, or confirm it. That thread owns it.
 */
public final class Outcome {
    private final int neededConfirmations;
    private int missingConfirmations;

    public Outcome(int neededConfirmations) {
        this.neededConfirmations = neededConfirmations;
    }

    /** Called before the step passes a result on. It forgets what was said of rows that did not come through the step. */
    public void begin() {
        missingConfirmations = neededConfirmations;
    }

    public void confirm() {
        missingConfirmations--;
    }

    public void refuse() {
        missingConfirmations = Integer.MAX_VALUE;
    }

    public boolean isKept() {
        return missingConfirmations <= 0;
    }

    /** What has been said of the current row so far, for {@link #restore}. */
    public int save() {
        return missingConfirmations;
    }

    public void restore(int saved) {
        missingConfirmations = saved;
    }
}
