package io.millrace.engine;

/** The counter of one rule. Immutable. Only Millrace implements this interface. */
public interface RuleMetrics {
    /** The rule's name. */
    String name();

    /** The name of the step that tests it. */
    String step();

    /** The rows for which it has held, without those that a later step found bad and took back. */
    long hits();
}
