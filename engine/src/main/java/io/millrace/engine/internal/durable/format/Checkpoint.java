package io.millrace.engine.internal.durable.format;

import io.millrace.engine.internal.runner.SavedState;
import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.SealedReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A checkpoint that has been found sound, and is open. One thread owns it. */
public record Checkpoint(JournalFolder.CheckpointName name, SealedReader file, CheckpointManifest manifest)
        implements Closeable {
    public static Checkpoint open(JournalFolder folder, JournalFolder.CheckpointName name) throws IOException {
        SealedReader file = folder.readCheckpoint(name);
        if (file.place().sequence() != name.sequence()) {
            try (file) {
                throw new DamageException(folder.checkpointFile(name) + " is the checkpoint of sequence "
                        + file.place().sequence() + " under another name");
            }
        }
        return new Checkpoint(
                name,
                file,
                CheckpointManifest.read(
                        new MetadataDecoder(file.read(CheckpointManifest.SECTION)), file.formatVersion()));
    }

    /** The first of these that is sound, or null. It warns of the others, and adds them to {@code damaged}. */
    public static @Nullable Checkpoint firstSound(
            JournalFolder folder, List<JournalFolder.CheckpointName> names, Set<JournalFolder.CheckpointName> damaged)
            throws IOException {
        for (JournalFolder.CheckpointName name : names) {
            try {
                return open(folder, name);
            } catch (DamageException e) {
                damaged.add(name);
                JournalErrors.warn(e.getMessage() + ": falling back to an older checkpoint, or to the journal");
            }
        }
        return null;
    }

    public static LogPosition placeOf(@Nullable Checkpoint checkpoint) {
        return checkpoint == null ? LogPosition.START : checkpoint.file.place();
    }

    public static CheckpointManifest manifestOf(@Nullable Checkpoint checkpoint) {
        return checkpoint == null ? CheckpointManifest.EMPTY : checkpoint.manifest;
    }

    /** Its content, which is valid while it is open. */
    public SavedState state(JournalFolder folder, PipelineDescription writer) {
        return new SavedState(
                folder.checkpointFile(name).toString(),
                name.sequence(),
                manifest.fields(),
                manifest.counts(),
                manifest.steps(),
                writer.inputs().stream()
                        .collect(Collectors.toMap(PipelineDescription.Input::name, PipelineDescription.Input::schema)),
                (step, partition) -> file.stream(CheckpointManifest.pagesOf(step, partition)));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
