package io.millrace.operators.internal.transaction;

/** Has the last word on whether a commit step keeps a row, since one that is played again was decided before. The step's thread owns it. */
@FunctionalInterface
public interface Decider {
    Decider BY_CONDITION = holds -> holds;

    /** Called once for each row, with whether the step's condition holds for it. */
    boolean commits(boolean holds);
}
