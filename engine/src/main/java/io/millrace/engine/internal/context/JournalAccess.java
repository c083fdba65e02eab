package io.millrace.engine.internal.context;

import java.io.IOException;
import java.util.OptionalLong;

/** A job's journal, as its threads see it. No type of the journal module shows here, since that is optional. */
public interface JournalAccess {

    /** For the sequencer's owner, once the sinks are open: processes the entries after the checkpoint. */
    void recover();

    /** Waits until every stage has caught up with the recovery, and starts the periodic checkpoints. */
    void awaitRecovery();

    /** For the sequencer's owner, after the last entry: begins the last checkpoint. */
    void finish();

    /** Called once every stage is done, or in place of a start: writes that checkpoint, and lets go of the folder. */
    void close();

    /** Takes a checkpoint, waits until it is on disk, and returns its sequence. */
    long checkpoint() throws InterruptedException;

    long acceptedSequence();

    /** Returns once every accepted entry is on disk. Any thread may call it, after the close too. */
    void force() throws IOException;

    /** A name for one of the job's steps that no other journal's has, and that any server takes. Servers store it, so it must not change. */
    String nameFor(String step);

    OptionalLong lastPosition(int input);

    /** Whether an input had ended before this start. */
    boolean hadEnded(int input);
}
