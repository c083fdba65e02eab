package io.millrace.engine.internal.input;

import io.millrace.engine.PartitionedSource.Epoch;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.PartitionPositions;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.operators.internal.Operator;
import io.millrace.row.Row;
import io.millrace.state.internal.SavedFields;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the entries so far say of one input's partitions: each one's offset, state and watermark. It needs no source, so a replay has
 * the same. The sequencer's thread owns it, and any may read the offsets and epochs.
 */
public final class InputPartitions {
    /** The identity of an input whose source has yet to name all its partitions. */
    public static final long NO_IDENTITY = 0;

    private static final int UNKNOWN = 0;

    private final InputWatermark ofInput;
    private final Arrival arrival;
    private volatile Partition[] partitions = new Partition[0];
    private volatile long identity = NO_IDENTITY;

    // Kept so that most rows need no pass over all partitions.
    private @Nullable Partition slowest;
    private long othersFromNs;
    private long disorderNs;

    private final class Partition {
        final InputWatermark watermark = ofInput.forPartition();
        final AtomicLong nextOffset = new AtomicLong(-1);
        volatile @Nullable Epoch epoch;

        /** The kind of entry that last set it, or {@link #UNKNOWN}. */
        int state = UNKNOWN;
    }

    InputPartitions(InputWatermark ofInput, Arrival arrival) {
        this.arrival = arrival;
        this.ofInput = ofInput;
    }

    /** The name of the offsets in a checkpoint. It has no slash, so that they outlive a step's state that is let go. */
    public static String keyOf(String input) {
        return "offsets of " + input;
    }

    public boolean isInUse() {
        return partitions.length > 0;
    }

    /** The highest time that the input, or any of its partitions, trusts. */
    public long trustedNs() {
        return Arrays.stream(partitions)
                .mapToLong(partition -> partition.watermark.trustedNs())
                .reduce(ofInput.trustedNs(), Math::max);
    }

    public long identity() {
        return identity;
    }

    public Map<Integer, Long> nextOffsets() {
        Map<Integer, Long> offsets = new TreeMap<>();
        Partition[] all = partitions;
        for (int i = 0; i < all.length; i++) {
            long offset = all[i].nextOffset.get();
            if (offset >= 0) {
                offsets.put(i, offset);
            }
        }
        return offsets;
    }

    public Optional<Epoch> epochOf(int index) {
        Partition[] all = partitions;
        return Optional.ofNullable(index < all.length ? all[index].epoch : null);
    }

    public void onEpoch(long position, Row row) {
        at(PartitionPositions.partition(position)).epoch =
                new Epoch(row.get(EntryKind.EPOCH), PartitionPositions.offset(position), row.get(EntryKind.CHECKSUM));
    }

    public void identify(long newIdentity) {
        identity = newIdentity;
    }

    /** Takes a record, good or bad, before it is processed. */
    void onRecord(long position) {
        Partition partition = at(PartitionPositions.partition(position));
        partition.nextOffset.lazySet(PartitionPositions.offset(position) + 1);
        if (partition.state != EntryKind.PARTITION_OPEN) {
            partition.state = EntryKind.PARTITION_OPEN;
            slowest = null;
        }
    }

    /** Takes a row's time, and returns a time that the input's watermark has reached. */
    @SuppressWarnings("ReferenceEquality") // Partitions have no other equality.
    long onTime(long position, long timeNs) {
        Partition partition = at(PartitionPositions.partition(position));
        long boundNs = partition.watermark.disorderNs();
        boolean rises = partition.watermark.onRow(timeNs, arrival);
        if (partition.watermark.disorderNs() != boundNs) {
            findDisorder();
        }
        if (!rises || (slowest != null && slowest != partition)) {
            return Operator.NO_TIME;
        }
        long watermarkNs = partition.watermark.watermarkNs();
        return slowest != null && watermarkNs <= othersFromNs ? watermarkNs : combine();
    }

    /** Takes an entry that says how a partition stands, and returns a time that the input's watermark has reached. */
    long onReport(int kind, long position) {
        Partition partition = at(PartitionPositions.partition(position));
        partition.nextOffset.lazySet(PartitionPositions.offset(position));
        partition.state = kind;
        if (kind == EntryKind.PARTITION_OPEN) {
            slowest = null;
            return Operator.NO_TIME;
        }
        partition.watermark.onSilence(arrival);
        return combine();
    }

    /** The watermark that judges the row at this position. */
    InputWatermark watermarkAt(long position) {
        return isInUse() ? at(PartitionPositions.partition(position)).watermark : ofInput;
    }

    /** The greatest of the partitions' bounds. */
    long disorderNs() {
        return disorderNs;
    }

    void learnBy(long rule) {
        for (Partition partition : partitions) {
            partition.watermark.learnBy(rule);
        }
        findDisorder();
    }

    /** Where each partition stands that is idle or has ended. */
    public long[] positionsNotOpen() {
        Partition[] all = partitions;
        return IntStream.range(0, all.length)
                .filter(i -> all[i].state != UNKNOWN && all[i].state != EntryKind.PARTITION_OPEN)
                .mapToLong(i -> PartitionPositions.of(i, all[i].nextOffset.get()))
                .toArray();
    }

    boolean noneIsOpen() {
        for (Partition partition : partitions) {
            if (partition.state == EntryKind.PARTITION_OPEN) {
                return false;
            }
        }
        return true;
    }

    public void persistOffsets(SavedFields fields) {
        identity = fields.keep(identity);
        int count = fields.keep(partitions.length);
        for (int i = 0; i < count; i++) {
            Partition partition = at(i);
            partition.state = fields.keep(partition.state);
            partition.nextOffset.set(fields.keep(partition.nextOffset.get()));
        }
    }

    /** Apart from the offsets, since a checkpoint of format version 1 has none. */
    void persistEpochs(SavedFields fields) {
        int count = fields.keep(partitions.length);
        for (int i = 0; i < count; i++) {
            Partition partition = at(i);
            if (fields.keep(partition.epoch != null)) {
                Epoch own = Objects.requireNonNullElse(partition.epoch, new Epoch(0, 0, 0));
                partition.epoch =
                        new Epoch(fields.keep(own.number()), fields.keep(own.offset()), fields.keep(own.checksum()));
            }
        }
    }

    void persistWatermarks(SavedFields fields) {
        int count = fields.keep(partitions.length);
        for (int i = 0; i < count; i++) {
            at(i).watermark.persist(fields);
        }
    }

    void persistLearning(SavedFields fields) {
        int count = fields.keep(partitions.length);
        for (int i = 0; i < count; i++) {
            at(i).watermark.persistLearning(fields);
        }
        findDisorder();
    }

    private void findDisorder() {
        disorderNs = 0;
        for (Partition partition : partitions) {
            disorderNs = Math.max(disorderNs, partition.watermark.disorderNs());
        }
    }

    /** The least watermark of the open partitions or, while none is, the highest of all. */
    private long combine() {
        long leastNs = Operator.END_OF_TIME;
        long highestNs = Operator.NO_TIME;
        slowest = null;
        othersFromNs = Operator.END_OF_TIME;
        for (Partition partition : partitions) {
            long watermarkNs = partition.watermark.watermarkNs();
            highestNs = Math.max(highestNs, watermarkNs);
            if (partition.state == EntryKind.PARTITION_OPEN) {
                othersFromNs = Math.min(othersFromNs, Math.max(leastNs, watermarkNs));
                if (slowest == null || watermarkNs < leastNs) {
                    slowest = partition;
                    leastNs = watermarkNs;
                }
            }
        }
        return slowest == null ? highestNs : leastNs;
    }

    private Partition at(int index) {
        Partition[] all = partitions;
        return index < all.length ? all[index] : grow(index);
    }

    private Partition grow(int index) {
        Partition[] all = Arrays.copyOf(partitions, index + 1);
        for (int i = partitions.length; i <= index; i++) {
            all[i] = new Partition();
        }
        partitions = all;
        findDisorder();
        return all[index];
    }
}
