package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.KeyState;
import io.millrace.engine.Replay;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.EntryRows;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.journal.internal.FailureMark;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.operators.internal.Operator;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The only implementation of {@link JournalReader}. */
public record JournalInspector(Path path) implements JournalReader {
    private static final Schema REQUEST = Schema.builder().string("id").build();

    @Override
    public boolean exists() {
        return JournalFolder.isJournal(path);
    }

    @Override
    public Optional<PipelineDescription> lastPipeline() {
        return exists() ? JournalErrors.wording(this::history).lastPipeline() : Optional.empty();
    }

    @Override
    public List<PipelineDescription> pipelines() throws IOException {
        return history().keptSpans().stream()
                .map(span -> span.version().pipeline())
                .toList();
    }

    @Override
    public OptionalLong rowAtFault() throws IOException {
        long row = exists() ? FailureMark.read(JournalFolder.open(path)).row() : 0;
        return row == 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }

    @Override
    public Optional<String> maskKeyCheck() throws IOException {
        return history().maskKeyCheck();
    }

    @Override
    public List<Version> versions() throws IOException {
        return history().versions().stream()
                .map(version -> new Version(
                        version.number(),
                        Instant.ofEpochSecond(0, version.timeNs()),
                        version.pipeline(),
                        version.takesOverAt(),
                        version.base() != null
                                && version.base().version() == version.number()
                                && !version.lineage().isMigrated(),
                        version.dropped(),
                        version.skips(),
                        version.openings().positions().keySet(),
                        version.openings().sequence()))
                .toList();
    }

    @Override
    public List<Set<String>> readers() throws IOException {
        VersionHistory history = history();
        return history.versions().stream()
                .map(version -> version.pipeline().inputs().stream()
                        .map(input -> history.nameOnServers(input.name(), version.number()))
                        .collect(Collectors.toSet()))
                .toList();
    }

    @Override
    public Summary summary() throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        return summaryOf(folder.checkpoints(), LogSnapshot.of(folder));
    }

    @Override
    public Findings check(Replay.Progress progress) throws IOException {
        JournalFolder folder = JournalFolder.open(path);
        List<JournalFolder.CheckpointName> checkpoints = folder.checkpoints();
        LogSnapshot log = LogSnapshot.of(folder);
        JournalCheck check = new JournalCheck(checkpoints, log, progress);
        return new Findings(summaryOf(checkpoints, log), check.faults, check.notes);
    }

    @Override
    public Entries entries(Bound from, Bound until, boolean byEventTime, @Nullable Instant datedAfter)
            throws IOException {
        LogSnapshot log = LogSnapshot.of(JournalFolder.open(path));
        VersionHistory history = VersionHistory.read(log.folder());
        SequenceRange range = SequenceRange.of(history, log, from, until, byEventTime);
        Predicate<EntryCursor> isWanted =
                datedAfter == null ? entry -> true : SequenceRange.datedAfter(history, datedAfter);
        long[] skips = history.skips();
        return (progress, listener) -> {
            List<EntryRows> rows = history.versions().stream()
                    .map(version -> PipelineCodec.entryRowsOf(version.pipeline()))
                    .toList();
            try (EntryCursor entry =
                    new EntryCursor(history, log.readerNear(start -> start.sequence() < range.first()), range.last())) {
                while (entry.sequence() < range.last() && entry.next()) {
                    progress.at(entry.sequence(), range.last());
                    if (!entry.isNote() && entry.sequence() >= range.first() && isWanted.test(entry)) {
                        listener.accept(entryAt(entry, rows.get(entry.writer().number() - 1), skips));
                    } else if (entry.kind() == EntryKind.REQUEST
                            && entry.sequence() + 1 >= range.first()
                            && datedAfter == null) {
                        listener.accept(requestAt(entry));
                    }
                }
            }
        };
    }

    @Override
    public KeyState readState(PipelineGraph recorded, String step, @Nullable Object... key) {
        return SavedStateReader.read(path, (Graph) recorded, step, job -> StateQuery.ofKey(job, step, key))
                .get(0);
    }

    @Override
    public List<KeyState> readKeys(PipelineGraph recorded, String step, int limit) {
        return SavedStateReader.read(path, (Graph) recorded, step, job -> StateQuery.ofKeys(job, step, limit));
    }

    private VersionHistory history() throws IOException {
        return VersionHistory.read(JournalFolder.open(path));
    }

    private static Summary summaryOf(List<JournalFolder.CheckpointName> checkpoints, LogSnapshot log)
            throws IOException {
        JournalFolder folder = log.folder();
        List<Long> segments = folder.segments();
        return new Summary(
                log.end().segment() == 0,
                log.firstSequence(),
                log.end().sequence(),
                Math.max(0, log.forcedSequence()),
                Instant.ofEpochSecond(0, log.firstTimeNs()),
                Instant.ofEpochSecond(0, log.end().timeNs()),
                segments.size(),
                segments.stream()
                        .mapToLong(number -> folder.segmentFile(number).toFile().length())
                        .sum(),
                checkpoints.stream()
                        .map(name -> new CheckpointFile(
                                name.sequence(),
                                name.version(),
                                folder.checkpointFile(name).toFile().length()))
                        .toList());
    }

    static Entry entryAt(EntryCursor entry, EntryRows rows, long[] skips) {
        Kind kind = kindOf(entry);
        PipelineDescription pipeline = entry.writer().pipeline();
        boolean hasPosition = EntryKind.isRecord(entry.kind()) || EntryKind.isOfPartition(entry.kind());
        return new Entry(
                entry.sequence(),
                entry.timeNs(),
                kind,
                entry.isWithdrawn() || Arrays.binarySearch(skips, entry.sequence()) >= 0,
                switch (kind) {
                    case TICK, UPDATE -> null;
                    case REPLY, FAILED_REPLY ->
                        pipeline.callers().get(entry.channel()).name();
                    default -> pipeline.inputs().get(entry.channel()).name();
                },
                hasPosition && entry.value() != EntryKind.NO_POSITION ? entry.value() : null,
                kind == Kind.TICK || kind == Kind.WATERMARK ? entry.value() : null,
                kind == Kind.UPDATE ? null : rows.rowOf(entry.bytes(), entry.at()));
    }

    private static Entry requestAt(EntryCursor note) {
        String id = note.row(FlatRow.view(EntryKind.REQUEST_SCHEMA)).get(EntryKind.REQUEST_ID);
        return new Entry(
                note.sequence() + 1,
                note.timeNs(),
                Kind.REQUEST,
                false,
                note.writer().pipeline().inputs().get(note.channel()).name(),
                null,
                note.value(),
                REQUEST.newRow().set(REQUEST.stringField("id"), id));
    }

    private static Kind kindOf(EntryCursor entry) {
        return switch (entry.kind()) {
            case EntryKind.ROW -> Kind.ROW;
            case EntryKind.UNREADABLE -> Kind.UNREADABLE;
            case EntryKind.WATERMARK -> entry.value() == Operator.END_OF_TIME ? Kind.END : Kind.WATERMARK;
            case EntryKind.TICK -> Kind.TICK;
            case EntryKind.REPLY -> Kind.REPLY;
            case EntryKind.FAILED_REPLY -> Kind.FAILED_REPLY;
            case EntryKind.END -> Kind.END;
            case EntryKind.PARTITION_OPEN -> Kind.PARTITION_OPEN;
            case EntryKind.PARTITION_IDLE -> Kind.PARTITION_IDLE;
            case EntryKind.PARTITION_END -> Kind.PARTITION_END;
            case EntryKind.TABLE_RELOAD -> Kind.TABLE_RELOAD;
            case EntryKind.IDENTITY -> Kind.SOURCE_IDENTITY;
            case EntryKind.SWITCH -> Kind.UPDATE;
            default -> throw new IllegalStateException("there is no entry of kind " + entry.kind());
        };
    }
}
