package io.millrace.engine.internal.durable.restore;

import io.millrace.engine.internal.durable.format.EntryCursor;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.tooling.PipelineDescription;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Has a runner play stored entries, whichever version of the pipeline journaled them: in recovery, a rebuild and a replay. The runner's thread owns it. */
public final class EntryPlayer {
    private final StageRunner runner;
    private final PipelineDescription own;
    private final VersionHistory history;
    private final boolean anyName;
    private Set<String> replaced = Set.of();
    private int writerNumber;
    private @Nullable EntryTranslator translator;

    /** It has the runner skip the rows that the history skips, from now on. */
    public EntryPlayer(StageRunner runner, PipelineDescription own, VersionHistory history, boolean anyName) {
        this.runner = runner;
        this.own = own;
        this.history = history;
        this.anyName = anyName;

        runner.skip(history.skips());
    }

    /** Before the first entry: keeps the recorded rows from these inputs. */
    void leaveOut(Set<String> inputs) {
        replaced = inputs;
    }

    public void play(EntryCursor entry) {
        if (translator == null || entry.writer().number() != writerNumber) {
            writerNumber = entry.writer().number();
            translator = new EntryTranslator(history, entry.writer(), own, anyName, replaced);
        }
        runner.jobContext().clock().enterFrame(entry.timeNs());
        int channel = translator.channel(entry);
        if (channel == EntryTranslator.UNUSED || isOrphan(entry, channel)) {
            runner.entryContext().standAt(entry.sequence());
        } else {
            runner.play(entry.sequence(), entry.kind(), channel, entry.value(), translator.row(entry));
        }
    }

    /** Whether it is a reply to a row that a later skip or other code has removed. Whatever waits instead gets a call of its own. */
    private boolean isOrphan(EntryCursor entry, int channel) {
        return EntryKind.isReply(entry.kind())
                && !runner.awaitsReply(channel, entry.value())
                && history.isOverruled(entry.sequence());
    }
}
