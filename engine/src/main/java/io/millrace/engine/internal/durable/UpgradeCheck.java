package io.millrace.engine.internal.durable;

import io.millrace.engine.internal.durable.format.JournalErrors;
import io.millrace.engine.internal.durable.format.PipelineDescription;
import io.millrace.engine.internal.durable.format.VersionHistory;
import io.millrace.journal.internal.JournalFolder;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the pipeline that a new one would follow. */
public final class UpgradeCheck {
    private UpgradeCheck() {}

    /** The pipeline that ran last, if one has. */
    public static Optional<PipelineDescription> lastOf(Path journal) {
        return JournalFolder.isJournal(journal)
                ? JournalErrors.wording(
                        () -> VersionHistory.read(JournalFolder.open(journal)).lastPipeline())
                : Optional.empty();
    }
}
