package io.millrace.operators.internal.replace;

import io.millrace.operators.internal.key.Keying;
import io.millrace.row.Schema;

/** A step whose rows lead to those that a {@link ReplacingAggregate} takes. Immutable. */
public sealed interface Origin {
    /** Its rows replace nothing. */
    record Plain() implements Origin {}

    /** Each of its rows replaces the last of its key, and it forgets a key after this time to live. */
    record Running(Keying keying, long ttlNs) implements Origin {}

    /** Another {@link ReplacingAggregate}, which tells of its keys in {@link Changes} of this schema. */
    record Replacing(Schema changes) implements Origin {}
}
