package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;

/** Says that a journal's job closed its sinks at its last checkpoint, so that whatever they hold beyond that is not the job's. A start removes it. */
public final class StopMark {
    private StopMark() {}

    public static boolean isAt(JournalFolder folder, long sequence) throws IOException {
        try (SealedReader file = SealedReader.open(fileOf(folder), FileHeader.Kind.STOPPED, folder.id())) {
            return file.place().sequence() == sequence;
        } catch (DamageException none) {
            return false;
        }
    }

    public static void write(JournalFolder folder, long sequence) throws IOException {
        try (SealedWriter file = new SealedWriter(
                fileOf(folder),
                new FileHeader(FileHeader.Kind.STOPPED, folder.id(), new LogPosition(sequence, 0, 0, 0)))) {
            file.seal();
        }
    }

    public static void remove(JournalFolder folder) throws IOException {
        PrivateFiles.delete(fileOf(folder));
    }

    private static Path fileOf(JournalFolder folder) {
        return folder.path().resolve("stopped");
    }
}
