package io.millrace.engine.tooling;

import io.millrace.engine.internal.durable.LastRun;
import io.millrace.engine.internal.job.Journals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;

/** How a host gets rid of a journal without deleting it. It needs the {@code millrace-journal} artifact. Any thread may use it. */
public final class DiscardedJournals {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private DiscardedJournals() {}

    /**
     * Renames a journal's folder to {@code NAME.discarded-TIME} beside it, where it can still be replayed, or moved back. It may be damaged.
     *
     * @return the new folder; empty if there was none
     * @throws IOException if its job is running, or it can't be renamed
     */
    public static Optional<Path> moveAside(Path journal) throws IOException {
        Journals.requireModule();
        if (!Files.isDirectory(journal)) {
            return Optional.empty();
        }
        Path folder = journal.toAbsolutePath().normalize();
        String name = folder.getFileName() + ".discarded-" + TIME.format(Instant.now());
        Path target = folder.resolveSibling(name);
        for (int number = 2; Files.exists(target); number++) {
            target = folder.resolveSibling(name + "-" + number);
        }
        LastRun.moveFolder(folder, target);
        return Optional.of(target);
    }
}
