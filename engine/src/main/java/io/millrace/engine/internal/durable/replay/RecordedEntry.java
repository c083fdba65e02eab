package io.millrace.engine.internal.durable.replay;

import io.millrace.engine.Replay;
import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineCodec;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogSnapshot;
import io.millrace.row.Row;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a journal, copied out of it.
 *
 * @param input its input, or the step that made its call; empty if it has neither
 * @param isSkipped whether it was skipped on request, or read again from a corrected source
 */
record RecordedEntry(
        long sequence,
        Instant journaled,
        JournalReader.Kind kind,
        String input,
        @Nullable Row row,
        boolean isSkipped,
        @Nullable String requestId) {
    /** It throws unless the journal has that entry, and can replay it. */
    static RecordedEntry read(VersionHistory history, LogSnapshot log, long sequence) throws IOException {
        long end = log.end().sequence();
        if (sequence < 1 || sequence > end) {
            throw JournalErrors.refusal(
                    "there is no sequence " + sequence + ": " + log.folder().path()
                            + (end < log.firstSequence()
                                    ? " has no entries"
                                    : " holds sequences " + log.firstSequence() + " to " + end));
        }
        long first = RecordedReplay.firstReplayable(history, log);
        if (sequence < first) {
            throw JournalErrors.refusal("sequence " + sequence + " is no longer kept: retention has removed "
                    + (sequence < log.firstSequence() ? "it" : "the state that it met") + ", and "
                    + log.folder().path()
                    + " can explain sequences " + first + " to " + end);
        }
        try (EntryCursor entry = new EntryCursor(history, log.readerNear(start -> start.sequence() < sequence), end)) {
            String requestId = null;
            while (entry.next()) {
                if (!entry.isNote() && entry.sequence() == sequence) {
                    JournalReader.Entry own = JournalInspector.entryAt(
                            entry, PipelineCodec.entryRowsOf(entry.writer().pipeline()), history.skips());
                    return new RecordedEntry(
                            sequence,
                            Instant.ofEpochSecond(0, own.journaledNs()),
                            own.kind(),
                            Objects.requireNonNullElse(own.of(), ""),
                            own.row() == null ? null : own.row().copy(),
                            own.isSkipped(),
                            requestId);
                }
                requestId = entry.sequence() == sequence - 1 && entry.kind() == EntryKind.REQUEST
                        ? requestIdAt(entry)
                        : requestId;
            }
        }
        throw JournalErrors.refusal(
                "the entry of sequence " + sequence + " can't be read: check the journal for damage");
    }

    /** The sequences of the rows that were checked under an id, in order. */
    static List<Long> ofRequest(VersionHistory history, LogSnapshot log, String id, Replay.Progress progress)
            throws IOException {
        List<Long> found = new ArrayList<>();
        try (EntryCursor entry = new EntryCursor(
                history, log.reader(LogPosition.START), log.end().sequence())) {
            while (entry.next()) {
                progress.at(entry.sequence(), log.end().sequence());
                if (entry.kind() == EntryKind.REQUEST && requestIdAt(entry).equals(id)) {
                    found.add(entry.sequence() + 1);
                }
            }
        }
        return found;
    }

    boolean isRecord() {
        return kind == JournalReader.Kind.ROW || kind == JournalReader.Kind.UNREADABLE;
    }

    /** What it is, if it is no record. */
    String description() {
        return switch (kind) {
            case WATERMARK -> "a watermark of '" + input + "'";
            case END -> "the end of '" + input + "'";
            case TICK -> "a tick of the clock";
            case REPLY, FAILED_REPLY -> "the reply to a call of '" + input + "'";
            case UPDATE -> "an update of the pipeline";
            case TABLE_RELOAD -> "a new load of '" + input + "'";
            default -> "a report of the source of '" + input + "'";
        };
    }

    private static String requestIdAt(EntryCursor note) {
        return note.row(FlatRow.view(EntryKind.REQUEST_SCHEMA)).get(EntryKind.REQUEST_ID);
    }
}
