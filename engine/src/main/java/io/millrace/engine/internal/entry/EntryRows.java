package io.millrace.engine.internal.entry;

import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the rows of entries that are laid out as {@link RingEntries} says. One thread owns it, and a row is valid until the next call. */
public final class EntryRows {
    private final FlatRow[] inputs;
    private final FlatRow[] replies;
    private final FlatRow unreadable = FlatRow.view(EntryKind.UNREADABLE_SCHEMA);
    private final FlatRow handedOver = FlatRow.view(EntryKind.SWITCH_SCHEMA);
    private final FlatRow request = FlatRow.view(EntryKind.REQUEST_SCHEMA);
    private final FlatRow answer = FlatRow.view(EntryKind.ANSWER_SCHEMA);
    private final FlatRow epoch = FlatRow.view(EntryKind.EPOCH_SCHEMA);

    /** Takes the schemas of the inputs and of the calls' replies, each in the order of their channels. */
    public EntryRows(Stream<Schema> inputs, Stream<Schema> replies) {
        this.inputs = inputs.map(FlatRow::view).toArray(FlatRow[]::new);
        this.replies = replies.map(FlatRow::view).toArray(FlatRow[]::new);
    }

    /** Null for an entry that has no row. */
    public @Nullable FlatRow rowOf(UnsafeBuffer bytes, int at) {
        if (RingEntries.rowLength(bytes, at) == 0) {
            return null;
        }
        FlatRow view = switch (RingEntries.kind(bytes, at)) {
            case EntryKind.ROW -> inputs[RingEntries.channel(bytes, at)];
            case EntryKind.REPLY -> replies[RingEntries.channel(bytes, at)];
            case EntryKind.PARTITION_OPEN -> epoch;
            case EntryKind.SWITCH -> handedOver;
            case EntryKind.REQUEST -> request;
            case EntryKind.ANSWER -> answer;
            default -> unreadable;
        };
        return RingEntries.row(bytes, at, view);
    }
}
