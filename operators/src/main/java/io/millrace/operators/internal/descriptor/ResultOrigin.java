package io.millrace.operators.internal.descriptor;

import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.Schema;

/** A step whose rows lead to those that a {@code ReplacingAggregate} takes. Immutable. */
public sealed interface ResultOrigin {
    /** Its rows replace nothing. */
    record Plain() implements ResultOrigin {}

    /** Each of its rows replaces the last of its key, and it forgets a key after this time to live. */
    record Running(KeySelector keying, long ttlNs) implements ResultOrigin {}

    /** Another {@code ReplacingAggregate}, which tells of its keys in {@link GroupChanges} of this schema. */
    record Replacing(Schema changes) implements ResultOrigin {}
}
