package io.millrace.journal.internal;

import java.io.IOException;
import java.nio.file.Path;

/** The sequence at which a journal's job last failed. All before it was processed well. */
public final class FailureMark {
    private FailureMark() {}

    public static Path fileOf(Folder folder) {
        return folder.path().resolve("failed");
    }

    public static void write(Folder folder, long sequence) throws IOException {
        try (SealedWriter file = new SealedWriter(
                fileOf(folder), new Header(Header.Kind.FAILED, folder.id(), new Place(sequence, 0, 0, 0)))) {
            file.seal();
        }
    }

    /** 0 if there is none that is sound. */
    public static long read(Folder folder) throws IOException {
        try (SealedReader file = SealedReader.open(fileOf(folder), Header.Kind.FAILED, folder.id())) {
            return file.place().sequence();
        } catch (DamageException none) {
            return 0;
        }
    }
}
