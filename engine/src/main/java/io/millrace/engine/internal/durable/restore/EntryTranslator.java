package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.operators.internal.RowWidener;
import io.millrace.ringbuffer.internal.RingEntries;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.function.IntFunction;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the entries that one version journaled as another's, matching inputs, calls and fields by name. One thread owns it. */
public final class EntryTranslator {
    /** The channel of an entry that the reader has no use for. */
    public static final int UNUSED = -1;

    private final Channel[] inputs;
    private final Channel[] callers;
    private final FlatRow unreadable = FlatRow.view(EntryKind.UNREADABLE_SCHEMA);
    private final FlatRow epoch = FlatRow.view(EntryKind.EPOCH_SCHEMA);

    private record Channel(int own, FlatRow view, RowWidener widener) {}

    /** With {@code anyName}, a lone input stands for the other's, whatever it is called. */
    public EntryTranslator(PipelineDescription writer, PipelineDescription reader, boolean anyName) {
        List<String> inputNames = anyName
                        && writer.inputs().size() == 1
                        && reader.inputs().size() == 1
                ? List.of(writer.inputs().get(0).name())
                : reader.inputs().stream().map(PipelineDescription.Feed::name).toList();
        List<String> callerNames =
                reader.callers().stream().map(PipelineDescription.Port::name).toList();
        this.inputs = writer.inputs().stream()
                .map(input -> channel(
                        input.name(),
                        input.schema(),
                        inputNames,
                        own -> reader.inputs().get(own).schema()))
                .toArray(Channel[]::new);
        this.callers = writer.callers().stream()
                .map(caller -> channel(
                        caller.name(),
                        caller.schema(),
                        callerNames,
                        own -> reader.callers().get(own).schema()))
                .toArray(Channel[]::new);
    }

    public int channel(int kind, int recorded) {
        return kind == EntryKind.TICK
                ? 0
                : kind == EntryKind.DIGEST ? UNUSED : (EntryKind.isReply(kind) ? callers : inputs)[recorded].own;
    }

    /** The entry's row, if it has one. It is valid until the next call. */
    public @Nullable FlatRow row(int kind, int recorded, UnsafeBuffer bytes, int at) {
        if (RingEntries.rowLength(bytes, at) == 0) {
            return null;
        }
        if (kind != EntryKind.ROW && kind != EntryKind.REPLY) {
            return RingEntries.row(bytes, at, kind == EntryKind.PARTITION_OPEN ? epoch : unreadable);
        }
        Channel channel = (kind == EntryKind.ROW ? inputs : callers)[recorded];
        return channel.widener.widen(RingEntries.row(bytes, at, channel.view));
    }

    private static Channel channel(
            String name, Schema recorded, List<String> ownNames, IntFunction<Schema> ownSchemas) {
        int own = ownNames.indexOf(name);
        Schema schema = own == UNUSED ? recorded : ownSchemas.apply(own);
        StateCompatibility.requireNoClash("'" + name + "'", recorded, schema);
        return new Channel(own, FlatRow.view(recorded), new RowWidener(recorded, schema));
    }
}
