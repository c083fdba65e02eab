package io.millrace.operators.internal.transform;

import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.StateValues;
import java.util.List;

/**
 * Which rows a {@link ReorderBuffer} holds, though it would emit them, because they waited in another version's buffer. It is for playing the
 * journal to that version's last checkpoint, and is not saved. Immutable.
 *
 * @param forTies whether they wait until the watermark has passed their time
 */
record RebuildHold(long fromNs, boolean forTies) {
    static final RebuildHold NONE = like(List.of());

    static RebuildHold like(List<StateValues> waitingRows) {
        return new RebuildHold(
                waitingRows.stream().mapToLong(WaitingRows::timeOf).min().orElse(Operator.END_OF_TIME),
                waitingRows.stream().anyMatch(WaitingRows::awaitsTies));
    }
}
