package io.millrace.operators.internal.descriptor;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;

/** An upstream step from whose rows a {@code ReplacingAggregate}'s input is derived. Immutable. */
public sealed interface ResultOrigin {
    /** A step whose rows replace nothing. */
    record Plain() implements ResultOrigin {}

    /** A running aggregate: each row replaces its key's previous one, and a key expires after this time to live. */
    record Running(KeySelector keying, long ttlNs) implements ResultOrigin {}

    /** Another {@code ReplacingAggregate}, which reports its groups in {@link GroupChanges} of this schema. */
    record Replacing(Schema changes) implements ResultOrigin {}
}
