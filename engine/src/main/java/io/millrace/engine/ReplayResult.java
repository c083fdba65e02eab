package io.millrace.engine;

import java.util.List;
import java.util.Optional;

/** What came of a {@link Replay}. Immutable. Only Millrace implements this interface. */
public interface ReplayResult {
    /** The first entry of the range. */
    long firstSequence();

    /** The last entry of the range. */
    long lastSequence();

    /** The rows that were given or verified; of a diff, the gained and the lost. */
    long rows();

    /** The rows of a verified replay that came after the last digest, as at the end of a job that still runs or has crashed. */
    long uncheckedRows();

    /** Of a diff, each rule's hits gained and lost: first the back-tested pipeline's rules, and then those that it has removed. Else empty. */
    List<RuleChange> ruleChanges();

    /** Where a verified replay parts from the live run, in words fit to show to a user; empty if it doesn't. */
    Optional<String> difference();
}
