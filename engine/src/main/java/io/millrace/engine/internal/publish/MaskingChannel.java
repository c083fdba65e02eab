package io.millrace.engine.internal.publish;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.mask.InputMask;
import io.millrace.engine.internal.mask.MaskedRequestIds;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.internal.FlatRow;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Passes on copies of a publisher's rows that have tokens for their masked values. The publisher's own rows stay as they were filled. */
public final class MaskingChannel implements InputChannel {
    private final InputChannel channel;
    private final InputMask mask;
    private final FlatRow view;
    private final EntryBatch masked = new EntryBatch();
    private final MaskedRequestIds ids;

    private MaskingChannel(InputNode input, InputMask mask, InputChannel channel) {
        this.channel = channel;
        this.mask = mask;
        this.view = FlatRow.view(input.declared());
        this.ids = new MaskedRequestIds(input);
    }

    /** The channel itself, for an input with no masked field. */
    public static InputChannel of(InputNode input, int maxRowBytes, InputChannel channel) {
        InputMask mask = InputMask.of(input, maxRowBytes);
        return mask == null ? channel : new MaskingChannel(input, mask, channel);
    }

    @Override
    public boolean offer(int kind, long value, @Nullable FlatRow row, long timeoutNs) {
        return channel.offer(kind, value, row == null ? null : mask.apply(row), timeoutNs);
    }

    @Override
    public RowChannel rows() {
        return new Rows(mask, channel.rows());
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A channel says that nothing has changed by returning its argument.
    public RowChannel rows(RowChannel known) {
        RowChannel was = ((Rows) known).unmasked;
        RowChannel now = channel.rows(was);
        return now == was ? known : new Rows(mask, now);
    }

    @Override
    public boolean offer(EntryBatch batch, long timeoutNs) {
        UnsafeBuffer entries = batch.buffer();
        masked.clear();
        for (int at = 0; at < batch.lengthBytes(); at += RingEntries.sizeBytes(RingEntries.rowLength(entries, at))) {
            masked.add(
                    EntryKind.ROW,
                    RingEntries.channel(entries, at),
                    RingEntries.value(entries, at),
                    mask.apply(RingEntries.row(entries, at, view)));
        }
        return channel.offer(masked, timeoutNs);
    }

    @Override
    public void stamp(long stampNs) {
        channel.stamp(stampNs);
    }

    @Override
    public Verdict check(FlatRow row, @Nullable CharSequence requestId, FlatRow answer, CheckReceipt receipt) {
        return channel.check(mask.apply(row), requestId == null ? null : ids.of(requestId, row), answer, receipt);
    }

    private record Rows(InputMask mask, RowChannel unmasked) implements RowChannel {
        @Override
        public boolean tryOffer(FlatRow row) {
            return unmasked.tryOffer(mask.apply(row));
        }
    }
}
