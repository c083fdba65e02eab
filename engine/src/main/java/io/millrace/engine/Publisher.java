package io.millrace.engine;

import io.millrace.ringbuffer.RingFullException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.util.OptionalLong;

/**
 * Feeds one input of a {@link Job}. One thread at a time owns it. Only Millrace implements this interface.
 *
 * <p>Its methods throw {@link JobFailedException} once the job has failed, and {@link IllegalStateException} once it is closed, from one
 * of the job's own callbacks, or when the thread is interrupted while it waits.
 */
public interface Publisher {
    /** The publisher's one row, set to all NULL, to fill and then publish. It is valid until the next call of this method. */
    RowWriter row();

    /**
     * Publishes the row. In an inline job its results have reached their sinks when this returns, except, if the job replies, those
     * that {@linkplain Sink#mayBlock may block}. At a full ring it follows
     * {@link JobOptions#backPressure}.
     *
     * @throws RingFullException if a back-pressure timeout passes
     */
    void publish();

    /** Publishes the row if the ring has room now, or inline if no other caller is in the job, and says whether it did. The row stays, for another try. */
    boolean tryPublish();

    /** Publishes the row with its place in the caller's own feed, such as a message number, for {@link #lastPosition}. */
    void publish(long position);

    /** The same as {@link #tryPublish()}, with a position. */
    boolean tryPublish(long position);

    /**
     * The position of the input's last accepted row that had one, from any publisher and before a restart too. Resume the feed after
     * it. It is empty for a job with no journal.
     */
    OptionalLong lastPosition();

    /** A new batch for up to this many rows. */
    RowBatch newBatch(int capacity);

    /** Publishes a batch's rows together, on one claim of the ring, and empties it. Back pressure applies to it as a whole,
     * so keep batches well below the ring's size. */
    void publish(RowBatch batch);

    /** Publishes a batch if the ring has room for all of it now, and says whether it did. If not, the batch keeps its rows. */
    boolean tryPublish(RowBatch batch);

    /** A heartbeat: raises the input's watermark to this time, so that a quiet feed's windows fire. It is never shed. */
    void advanceWatermark(long epochNs);

    /**
     * Publishes the row to an inline job, and fills {@code answer} with the row that reaches {@link RowStream#reply()}; it is all NULL
     * unless the verdict is {@link Verdict#ANSWERED}. Only a bad row allocates.
     *
     * @param answer the caller's own row, from {@link Schema#newRow()} of the replying stream's schema
     */
    Verdict check(RowWriter answer);

    /**
     * A check that is safe to retry, in a pipeline that {@linkplain Pipeline#rememberRequests remembers requests}. If this input has had the id within
     * that time, nothing changes, and the verdict, the answer and {@link #checkedSequence} are the first ones. With a journal, that holds after a crash too.
     *
     * @param requestId 1 to 256 bytes of UTF-8, which are copied
     * @throws RequestConflictException if the id came with another row; the job goes on
     */
    Verdict check(RowWriter answer, CharSequence requestId);

    /** The same for an id that is a number. It is the same id as its decimal text. */
    Verdict check(RowWriter answer, long requestId);

    /** Whether this publisher's last check repeated an earlier request, and so changed nothing. */
    boolean wasRepeat();

    /**
     * The sequence number of the row that this publisher last checked, whatever its verdict: the one that deliveries, dead letters and the journal
     * show. It is 0 before the first check, and after one that threw. With no journal, numbers begin again at each start.
     */
    long checkedSequence();
}
