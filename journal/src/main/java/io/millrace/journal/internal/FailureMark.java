package io.millrace.journal.internal;

import java.io.IOException;
import java.nio.file.Path;

/** The sequence at which a journal's job last failed. All before it was processed well. */
public final class FailureMark {
    private FailureMark() {}

    public static Path fileOf(JournalFolder folder) {
        return folder.path().resolve("failed");
    }

    public static void write(JournalFolder folder, long sequence) throws IOException {
        try (SealedWriter file = new SealedWriter(
                fileOf(folder),
                new FileHeader(FileHeader.Kind.FAILED, folder.id(), new LogPosition(sequence, 0, 0, 0)))) {
            file.seal();
        }
    }

    /** 0 if there is none that is sound. */
    public static long read(JournalFolder folder) throws IOException {
        try (SealedReader file = SealedReader.open(fileOf(folder), FileHeader.Kind.FAILED, folder.id())) {
            return file.place().sequence();
        } catch (DamageException none) {
            return 0;
        }
    }
}
