package io.millrace.engine;

import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sink that a journaled job writes exactly once. Each checkpoint keeps the sink's position. A restart takes the sink back there,
 * and gives it the rows after that again. A job with no journal treats it as any other sink.
 */
public interface DurableSink extends Sink {
    /**
     * Something that opening a sink would destroy.
     *
     * @param reason names the output, and what would become of it
     * @param isTotal whether the sink can only begin anew, and not go on from its position
     */
    record Loss(Diagnostic reason, boolean isTotal) {}

    /**
     * What {@link #openAt} would discard that the job won't write again. It changes nothing. A start asks every sink before it opens any, and
     * is refused unless {@link JournalOptions#allowLoss} is given. A plan may ask while an earlier version of the job still writes.
     *
     * @param wasClosedThere whether the job closed the sink at this position, so that nothing after it is the job's
     * @throws Exception if it could not be opened at all
     */
    default Optional<Loss> lossAt(Schema schema, byte @Nullable [] position, boolean wasClosedThere) throws Exception {
        return Optional.empty();
    }
    /**
     * Called in place of {@link #open}: discards whatever was written after the position.
     *
     * @param position one that {@link #position} gave. Null at a journal's first start, and after a total {@link Loss}. Empty for a sink that is new to its
     *     journal, which must then discard nothing: it may only have been renamed.
     */
    void openAt(Schema schema, byte @Nullable [] position) throws Exception;

    /** Describes all that it has taken so far. An empty array says that it can't go back. It is called once it is open and then between rows, after {@link #flush}, and holds the job up. */
    byte[] position() throws Exception;

    /** Makes the last {@link #position} survive a power loss. Another thread calls it while rows flow, or after {@link #close}. */
    void force() throws Exception;
}
