package io.millrace.journal.internal;

import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;

/**
 * How a journal's job last failed. A start removes it.
 *
 * @param sequence the entry that it failed at. All before it was processed well.
 * @param row the sequence of the row at fault; 0 if none is
 * @param hasLaterOutput whether a sink that can't take rows back may have had some of that row, or of a later one
 */
public record FailureMark(long sequence, long row, boolean hasLaterOutput) {
    public static final FailureMark NONE = new FailureMark(0, 0, false);

    // Flags, in the place of the header's segment.
    private static final long NAMES_ROW = 1;
    private static final long LATER_OUTPUT = 2;

    /** {@link #NONE} if there is none that is sound. */
    public static FailureMark read(JournalFolder folder) throws IOException {
        try (SealedReader file = SealedReader.open(fileOf(folder), FileHeader.Kind.FAILED, folder.id())) {
            LogPosition place = file.place();
            return new FailureMark(
                    place.sequence(),
                    (place.segment() & NAMES_ROW) == 0 ? place.sequence() : place.offset(),
                    (place.segment() & LATER_OUTPUT) != 0);
        } catch (DamageException none) {
            return NONE;
        }
    }

    public static void remove(JournalFolder folder) throws IOException {
        PrivateFiles.delete(fileOf(folder));
    }

    public void write(JournalFolder folder) throws IOException {
        LogPosition place = new LogPosition(sequence, 0, NAMES_ROW | (hasLaterOutput ? LATER_OUTPUT : 0), row);
        try (SealedWriter file =
                new SealedWriter(fileOf(folder), new FileHeader(FileHeader.Kind.FAILED, folder.id(), place))) {
            file.seal();
        }
    }

    private static Path fileOf(JournalFolder folder) {
        return folder.path().resolve("failed");
    }
}
