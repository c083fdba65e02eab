package io.millrace.engine;

/** How one rule fared in a back-test, against the recorded pipeline's rule of its name. Immutable. Only Millrace implements this interface. */
public interface RuleChange {
    /** Which pipelines have the rule. */
    enum Presence {
        /** The recorded one, in some version of the range, and the back-tested one. */
        BOTH,
        /** Only the back-tested one. */
        ADDED,
        /** Only the recorded one. */
        REMOVED
    }

    /** The rule's name. */
    String name();

    /** Which pipelines have it. */
    Presence presence();

    /** Its hits in the recorded run. */
    long recordedHits();

    /** Its hits in the back-test. */
    long hits();

    /** The rows for which it holds only in the back-test. */
    long gained();

    /** The rows for which it held only in the recorded run. */
    long lost();
}
