package io.millrace.engine;

import io.millrace.engine.internal.entry.PartitionPositions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A source of several logs, such as a Kafka topic, in each of which records have rising offsets. The job keeps a watermark for each
 * partition, and journals its offset. A record's {@link #position} has to be {@link #positionOf} its partition and offset.
 */
public interface PartitionedSource extends Source {
    /**
     * A stretch of a partition that one leader wrote. By it a source can tell, after a restart, whether the log is still the one that was read.
     *
     * @param number the leader's epoch, or whatever else the source has to know of the stretch
     * @param offset where reading stood as the epoch was reported
     * @param checksum of the record at that offset, in whatever way the source likes
     */
    record Epoch(long number, long offset, long checksum) {}

    /**
     * What a source tells its job of the partitions, and may ask of it. It does so from within {@link #next}, or as {@link #begin} returns.
     * Only Millrace implements this interface.
     */
    interface Reports {
        /** The partition, which may be new, has records waiting from this offset on. It holds the watermark back again, if it was idle. */
        void behind(int partition, long nextOffset);

        /**
         * The server has just confirmed that nothing waits in the partition. Only such reports count as silence, so repeat them several
         * times a second, each time after those of the partitions that are behind. After two seconds with no word, silence starts anew.
         */
        void caughtUp(int partition, long nextOffset);

        /**
         * Records wait in the partition that its server won't give yet, as behind an open transaction. Repeat it as often as {@link #caughtUp}.
         * The job warns of a long wait.
         *
         * @param offset where the obstacle lies, which tells one wait from the next
         * @param obstacle what is waited for, and what a user can do about it
         * @throws IOException if a table has waited too long
         */
        void held(int partition, long offset, String obstacle) throws IOException;

        /** The partition has given all that it will. */
        void ended(int partition, long nextOffset);

        /** The partition goes on at the epoch's offset, which may lie behind what was read. Both are journaled at once. */
        void entered(int partition, Epoch epoch);

        /** For {@link #begin}: the last epoch of the partition that the journal has. */
        Optional<Epoch> journaledEpoch(int partition);

        /** Whether the input is a {@linkplain Pipeline#table table}, of which only the last state counts. */
        boolean isTable();

        /** A source that {@link #keepsTableCurrent} has given all that its server had at {@link #begin}. Other inputs wait for this, at each start. */
        void loaded();

        /** The name that {@link #commit} gets, where the job has a journal. No other input of any journal has it. */
        default Optional<String> reader() {
            return Optional.empty();
        }

        /** The source is about to wait, though it has said that it {@linkplain #hasRecordAtHand has a record at hand}. The job passes on what it holds. */
        default void waiting() {}
    }

    /** The position of a record, in a partition from 0 to 32,767 and at an offset below 2<sup>48</sup>. */
    static long positionOf(int partition, long offset) {
        return PartitionPositions.of(partition, offset);
    }

    /** The partition of a {@link #positionOf position}. */
    static int partitionOf(long position) {
        return PartitionPositions.partition(position);
    }

    /** The offset of a {@link #positionOf position}. */
    static long offsetOf(long position) {
        return PartitionPositions.offset(position);
    }

    /** Tells these logs from any others, in which the offsets would mean something else. A journal refuses a change. It is called after {@link #open}. */
    String identity();

    /**
     * Called once before the first {@link #next}, on that thread.
     *
     * @param journaled the offset to go on from in each partition that the journal knows; empty at a first start
     * @return the offset that reading starts from in every partition that there is now
     */
    Map<Integer, Long> begin(Map<Integer, Long> journaled, Reports reports) throws IOException;

    /** Whether, as a {@linkplain Pipeline#table table}, it has no end. It then reports when it is {@linkplain Reports#loaded loaded}. */
    default boolean keepsTableCurrent() {
        return false;
    }

    /**
     * Says, before {@link #begin}, that of its {@link Changes} only the last row for each value of these fields can count. A source of
     * {@linkplain Changes#groupsOf groups} then need not have the job keep any other.
     */
    default void onlyLastCountsBy(List<String> fields) {}

    /** The source that {@link Pipeline#table} reads in this one's place, before it is opened. It may give changes, where a stream gives plain rows. */
    default PartitionedSource asTable() throws IOException {
        return this;
    }

    /** Whether the following {@link #next} has its record at hand. The job passes such records on together. */
    default boolean hasRecordAtHand() {
        return false;
    }

    /**
     * Shows the world how far the job has got: about once a second, and before {@link #close}. Another thread calls it while records
     * are read. A failure gives a warning, and the job goes on.
     *
     * @param reader a name for this input of this job, which is the same at each start
     * @param nextOffsets all before them has been processed and, where there is a journal, is on its disk
     */
    default void commit(String reader, Map<Integer, Long> nextOffsets) throws IOException {}

    /** See {@link InputMetrics#retainedBytes}. Any thread may call it, after the close too, and it doesn't wait for the server. */
    default OptionalLong retainedBytes() {
        return OptionalLong.empty();
    }

    @Override
    default boolean isLive() {
        return true;
    }
}
