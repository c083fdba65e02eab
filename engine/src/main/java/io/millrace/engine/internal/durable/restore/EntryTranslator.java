package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.PipelineVersion;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.operators.internal.RowWidener;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the entries that one version journaled as another's, matching inputs, calls and fields by name, through any renames. One thread owns it. */
public final class EntryTranslator {
    /** The channel of an entry that the reader has no use for. */
    public static final int UNUSED = -1;

    private final Channel[] inputs;
    private final Channel[] callers;
    private final EntryRows rows;

    private record Channel(int own, RowWidener widener) {}

    /** With {@code anyName}, a lone input stands for the other's, whatever it is called. */
    public EntryTranslator(
            VersionHistory history, PipelineVersion version, PipelineDescription reader, boolean anyName) {
        this(history, version, reader, anyName, Set.of());
    }

    /** The reader's {@code replaced} inputs get none of the entries. */
    EntryTranslator(
            VersionHistory history,
            PipelineVersion version,
            PipelineDescription reader,
            boolean anyName,
            Set<String> replaced) {
        PipelineDescription writer = version.pipeline();
        int namesake = history.namesakeOf(reader);
        List<String> inputNames =
                reader.inputs().stream().map(PipelineDescription.Input::name).toList();
        List<String> fed =
                inputNames.stream().filter(name -> !replaced.contains(name)).toList();
        boolean isLone = anyName && writer.inputs().size() == 1 && fed.size() == 1;
        IntUnaryOperator unlessReplaced = own -> own != UNUSED && replaced.contains(inputNames.get(own)) ? UNUSED : own;
        List<String> callerNames =
                reader.callers().stream().map(PipelineDescription.Port::name).toList();
        BiFunction<String, List<String>, Integer> place =
                (name, ownNames) -> history.nameIn(name, version.number(), namesake)
                        .map(ownNames::indexOf)
                        .orElse(UNUSED);
        this.rows = PipelineCodec.entryRowsOf(writer);
        this.inputs = writer.inputs().stream()
                .map(input -> channel(
                        input.name(),
                        input.schema(),
                        isLone
                                ? inputNames.indexOf(fed.get(0))
                                : unlessReplaced.applyAsInt(place.apply(input.name(), inputNames)),
                        own -> reader.inputs().get(own).schema()))
                .toArray(Channel[]::new);
        this.callers = writer.callers().stream()
                .map(caller -> channel(
                        caller.name(),
                        caller.schema(),
                        place.apply(caller.name(), callerNames),
                        own -> reader.callers().get(own).schema()))
                .toArray(Channel[]::new);
    }

    /** The reader's channel for an entry, or {@link #UNUSED}. */
    public int channel(EntryCursor entry) {
        return switch (entry.kind()) {
            case EntryKind.TICK, EntryKind.ANSWER -> 0;
            case EntryKind.DIGEST, EntryKind.SWITCH -> UNUSED;
            default -> entry.isWithdrawn() ? UNUSED : channelOf(entry).own;
        };
    }

    /** The entry's row, if it has one. It is valid until the next call. */
    public @Nullable FlatRow row(EntryCursor entry) {
        FlatRow row = rows.rowOf(entry.bytes(), entry.at());
        return row != null && (entry.kind() == EntryKind.ROW || entry.kind() == EntryKind.REPLY)
                ? channelOf(entry).widener.widen(row)
                : row;
    }

    private Channel channelOf(EntryCursor entry) {
        return (EntryKind.isReply(entry.kind()) ? callers : inputs)[entry.channel()];
    }

    private static Channel channel(String name, Schema recorded, int own, IntFunction<Schema> ownSchemas) {
        Schema schema = own == UNUSED ? recorded : ownSchemas.apply(own);
        StateCompatibility.clashOf("'" + name + "'", recorded, schema).ifPresent(clash -> {
            throw JournalErrors.refusal(clash.message());
        });
        return new Channel(own, new RowWidener(recorded, schema));
    }
}
