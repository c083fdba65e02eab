package io.millrace.engine.internal.sequence;

import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.SinkWriter;
import io.millrace.engine.internal.entry.EntryTarget;
import io.millrace.engine.internal.runner.StageRunner;
import io.millrace.engine.internal.tap.EarlierFilters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;

/**
 * The journal's side of an update. It begins with a checkpoint, from which the next version gets its state as a start would, and holds further ones
 * back until it is closed. The updating thread owns it, and lends it to the running sequencer's owner for the switch.
 */
public interface Handover extends AutoCloseable {
    /** The journal as the next version sees it. */
    RestoringJournal journal();

    /** What an input or a sink of the running version is called in the next; empty if it is gone, and another has its name. */
    Optional<String> newNameOf(String name);

    /** The running step whose state each of the next version's gets, by their names. */
    Map<String, String> origins();

    /** Those of them that have an aggregate which that state doesn't answer. */
    Set<String> gainingSteps();

    /** The next version's steps that get no state, from a step or from the journal. */
    Set<String> emptySteps();

    /** The running version's counts at the checkpoint. */
    Map<String, Long> savedCounts();

    /** How far the time of each rebuilt window may go until the switch. See {@code WatermarkHolds}. */
    Map<String, LongUnaryOperator> holds();

    /** Runs stand-ins for the next version over the latest entries, and says whether there were any. */
    boolean warmUp(EarlierFilters earlier);

    /** Loads the next version's state, and tells its sinks where to open, but for those that go on. */
    void restore(StageRunner next, List<SinkWriter> newSinks);

    /** The entries that the next version has yet to play. */
    long lag();

    /** Has it play what is in the journal now, up to the end of the frame in which it has played so many. */
    void catchUp(long maxEntries);

    /** Says on disk which version a switch would be to, once its new sinks are open. */
    void announce(List<SinkWriter> newSinks);

    /** Puts the verdicts of the next version's gates on disk if they are too many for a pause, and says whether it did. That version is at rest. */
    boolean sealVerdicts();

    /** Makes the running version's outputs last, on another thread. */
    CompletableFuture<Boolean> force(List<CheckpointBarrier.Position> positions);

    /** Makes the entry for a switch now, from the digests, the counts, the sinks' forced positions and their rows since. */
    void draft(
            Map<String, long[]> fields,
            Map<String, Long> counts,
            Map<String, byte[]> positions,
            Map<String, byte[]> unforcedRows);

    /** Appends the last draft, from which on the journal is the next version's, and returns where that one's entries go. */
    EntryTarget commit();

    /** Begins the checkpoint at the switch, once the next version has its sinks. */
    void beginBase();

    /** Writes that checkpoint and the version, and returns the sequence of the switch. It fails the job if it can't. */
    long record();

    /** Leaves no trace of a version that there was no switch to. */
    @Override
    void close();
}
