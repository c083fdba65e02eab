package io.millrace.engine.internal.durable;

import io.millrace.journal.internal.DamageException;
import io.millrace.journal.internal.Folder;
import io.millrace.journal.internal.Place;
import io.millrace.journal.internal.SealedReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A checkpoint that has been found sound, and is open. One thread owns it. */
record Checkpoint(Folder.CheckpointName name, SealedReader file, Manifest manifest) implements Closeable {
    static Checkpoint open(Folder folder, Folder.CheckpointName name) throws IOException {
        SealedReader file = folder.readCheckpoint(name);
        if (file.place().sequence() != name.sequence()) {
            try (file) {
                throw new DamageException(folder.checkpointFile(name) + " is the checkpoint of sequence "
                        + file.place().sequence() + " under another name");
            }
        }
        return new Checkpoint(
                name, file, Manifest.read(new Decoder(file.read(Manifest.SECTION)), file.formatVersion()));
    }

    /** The first of these that is sound, or null. It warns of the others, and adds them to {@code damaged}. */
    static @Nullable Checkpoint firstSound(
            Folder folder, List<Folder.CheckpointName> names, Set<Folder.CheckpointName> damaged) throws IOException {
        for (Folder.CheckpointName name : names) {
            try {
                return open(folder, name);
            } catch (DamageException e) {
                damaged.add(name);
                Problems.warn(e.getMessage() + ": falling back to an older checkpoint, or to the journal");
            }
        }
        return null;
    }

    static Place placeOf(@Nullable Checkpoint checkpoint) {
        return checkpoint == null ? Place.START : checkpoint.file.place();
    }

    static Manifest manifestOf(@Nullable Checkpoint checkpoint) {
        return checkpoint == null ? Manifest.EMPTY : checkpoint.manifest;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
