package io.millrace.engine;

import io.millrace.row.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A sink that a journaled job writes exactly once. Each checkpoint keeps the sink's position. A restart takes the sink back there,
 * and gives it the rows after that again. A job with no journal treats it as any other sink.
 */
public interface DurableSink extends Sink {
    /**
     * Called in place of {@link #open}: discards whatever was written after the position.
     *
     * @param position one that {@link #position} gave. Null at a journal's first start. Empty for a sink that is new to its
     *     journal, which must then discard nothing: it may only have been renamed.
     */
    void openAt(Schema schema, byte @Nullable [] position) throws Exception;

    /** Describes all that it has taken so far. An empty array says that it can't go back. It is called once it is open and then between rows, after {@link #flush}, and holds the job up. */
    byte[] position() throws Exception;

    /** Makes the last {@link #position} survive a power loss. Another thread calls it while rows flow, or after {@link #close}. */
    void force() throws Exception;
}
