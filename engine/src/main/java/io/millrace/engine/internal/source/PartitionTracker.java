package io.millrace.engine.internal.source;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.engine.internal.entry.PartitionPositions;
import io.millrace.engine.internal.input.InputPartitions;
import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.lifecycle.JobLifecycle;
import io.millrace.engine.internal.lifecycle.JobRemedies;
import io.millrace.engine.internal.lifecycle.RetryBackoff;
import io.millrace.operators.internal.Durations;
import io.millrace.row.diagnostic.DiagnosedIOException;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.FlatRow;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Turns what a source says of its partitions into entries, and judges which are idle. The source's thread owns it. */
final class PartitionTracker implements PartitionedSource.Reports {
    /** How long an empty partition may hold all windows back before the user is warned. */
    private static final long PATIENCE_NS = 10_000_000_000L;

    /** A source that says nothing for longer was cut off from its server, and so were the producers, or the job was paused. */
    private static final long MAX_GAP_NS = 2_000_000_000L;

    /** While all partitions are idle, their silence goes into the sequence this often. */
    private static final long SILENCE_PERIOD_NS = 100_000_000;

    /** How long a server may hold a partition's records back before the user is warned. */
    private static final Duration HOLD_PATIENCE = Duration.ofSeconds(5);

    /** Some producers keep every transaction open for a minute, and a warning of each would drown all others. */
    private static final long HOLD_WARNING_PERIOD_NS = 300_000_000_000L;

    private static final long NOT_SILENT = Long.MIN_VALUE;

    private final PartitionedSource source;
    private final JobInput input;
    private final RetryBackoff backoff;
    private final Duration tableWaitLimit;
    private final Entries entries;
    private final Runnable onLoaded;
    private final Optional<String> reader;
    private final Int2ObjectHashMap<Partition> partitions = new Int2ObjectHashMap<>();
    private long records;
    private int openPartitions;
    private long heardNs;
    private long silenceToldNs;
    private long nextHoldWarningNs = Long.MIN_VALUE;
    private boolean warned;
    private boolean isLoaded;

    /** The way into the job. */
    interface Entries {
        void offer(int kind, long value, @Nullable FlatRow row);

        /** Passes on the rows that wait in a batch. */
        void flush();
    }

    private static final class Partition {
        int state;
        long nextOffset;
        long silentSinceNs = NOT_SILENT;
        long recordsAtSilence;
        long heldAtOffset = -1;
        long heldSinceNs;
    }

    PartitionTracker(
            PartitionedSource source,
            JobInput input,
            RetryBackoff backoff,
            Duration tableWaitLimit,
            Entries entries,
            Runnable onLoaded,
            Optional<String> reader) {
        this.reader = reader;
        this.source = source;
        this.input = input;
        this.backoff = backoff;
        this.tableWaitLimit = tableWaitLimit;
        this.entries = entries;
        this.onLoaded = onLoaded;
    }

    static long identityOf(PartitionedSource source) {
        // Its variant bits are never 0, so this is never NO_IDENTITY.
        return UUID.nameUUIDFromBytes(source.identity().getBytes(StandardCharsets.UTF_8))
                .getLeastSignificantBits();
    }

    /** The identity comes last, so that a crash on the way leaves a first start, and no partition passes for one added since. */
    void begin() throws IOException {
        InputPartitions known = input.latest().partitions();
        boolean isFirst = known.identity() == InputPartitions.NO_IDENTITY;
        new TreeMap<>(source.begin(isFirst ? Map.of() : known.nextOffsets(), this)).forEach(this::behind);
        if (isFirst) {
            entries.offer(EntryKind.IDENTITY, identityOf(source), null);
        }
    }

    void onRecord(long position) {
        Partition partition = at(PartitionPositions.partition(position));
        setState(partition, EntryKind.PARTITION_OPEN);
        heardNs = backoff.nowNs();
        partition.nextOffset = PartitionPositions.offset(position) + 1;
        partition.silentSinceNs = NOT_SILENT;
        records++;
    }

    /** Nobody knows what waits on a server that is unavailable, so that time is no silence. */
    void onOutage() {
        new TreeMap<>(partitions).forEach((index, partition) -> {
            if (partition.state != EntryKind.PARTITION_END) {
                behind(index, partition.nextOffset);
            }
        });
    }

    @Override
    public void behind(int index, long nextOffset) {
        at(index).silentSinceNs = NOT_SILENT;
        if (at(index).state != EntryKind.PARTITION_OPEN) {
            set(index, EntryKind.PARTITION_OPEN, nextOffset);
        }
    }

    @Override
    public void caughtUp(int index, long nextOffset) {
        backoff.succeeded();
        long nowNs = backoff.nowNs();
        if (nowNs - heardNs > MAX_GAP_NS) {
            onOutage();
        }
        heardNs = nowNs;
        Partition partition = at(index);
        if (partition.silentSinceNs == NOT_SILENT) {
            partition.silentSinceNs = nowNs;
            partition.recordsAtSilence = records;
        }
        long silenceNs = nowNs - partition.silentSinceNs;
        long timeoutNs = input.node().idleTimeoutNs();
        boolean isIdle = timeoutNs > 0 && silenceNs >= timeoutNs;
        if (set(index, isIdle ? EntryKind.PARTITION_IDLE : EntryKind.PARTITION_OPEN, nextOffset)) {
            silenceToldNs = nowNs;
        } else if (openPartitions == 0 && nowNs - silenceToldNs >= SILENCE_PERIOD_NS) {
            silenceToldNs = nowNs;
            entries.offer(EntryKind.PARTITION_IDLE, PartitionPositions.of(index, nextOffset), null);
        }
        if (timeoutNs == 0 && silenceNs >= PATIENCE_NS && records > partition.recordsAtSilence) {
            warnOfSilence(index);
        }
    }

    /** A stream waits on, since its job can be closed. A table holds up the start, and then there is no job to close yet. */
    @Override
    public void held(int index, long offset, String obstacle) throws IOException {
        backoff.succeeded();
        long nowNs = backoff.nowNs();
        Partition partition = at(index);
        behind(index, partition.nextOffset);
        if (partition.heldAtOffset != offset) {
            partition.heldAtOffset = offset;
            partition.heldSinceNs = nowNs;
        }
        Duration wait = Duration.ofNanos(nowNs - partition.heldSinceNs).truncatedTo(ChronoUnit.SECONDS);
        if (wait.compareTo(HOLD_PATIENCE) < 0) {
            return;
        }
        String waited = "has waited " + Durations.spell(wait) + " for " + obstacle;
        if (isTable() && !isLoaded && wait.compareTo(tableWaitLimit) >= 0) {
            throw new DiagnosedIOException(
                    "the table " + waited + ". It waits no longer",
                    Remedy.of("start the job again once that is over"),
                    JobRemedies.RETRY_FOR.advise("wait longer with"));
        }
        if (nowNs >= nextHoldWarningNs) {
            nextHoldWarningNs = nowNs + HOLD_WARNING_PERIOD_NS;
            JobLifecycle.LOG.log(System.Logger.Level.WARNING, "'" + input.name() + "' " + waited);
        }
    }

    @Override
    public void ended(int index, long nextOffset) {
        set(index, EntryKind.PARTITION_END, nextOffset);
    }

    @Override
    public void entered(int index, PartitionedSource.Epoch epoch) {
        Partition partition = at(index);
        setState(partition, EntryKind.PARTITION_OPEN);
        partition.nextOffset = epoch.offset();
        partition.silentSinceNs = NOT_SILENT;
        entries.offer(
                EntryKind.PARTITION_OPEN,
                PartitionPositions.of(index, epoch.offset()),
                FlatRow.allocate(EntryKind.EPOCH_SCHEMA, FlatRow.MAX_BYTES)
                        .set(EntryKind.EPOCH, epoch.number())
                        .set(EntryKind.CHECKSUM, epoch.checksum()));
    }

    @Override
    public Optional<PartitionedSource.Epoch> journaledEpoch(int index) {
        InputPartitions known = input.latest().partitions();
        return known.identity() == InputPartitions.NO_IDENTITY ? Optional.empty() : known.epochOf(index);
    }

    @Override
    public boolean isTable() {
        return input.node().loadsFirst();
    }

    @Override
    public void loaded() {
        isLoaded = true;
        entries.flush();
        onLoaded.run();
    }

    @Override
    public Optional<String> reader() {
        return reader;
    }

    @Override
    public void waiting() {
        entries.flush();
    }

    private void warnOfSilence(int index) {
        if (!warned && input.node().time() != null) {
            warned = true;
            JobLifecycle.LOG.log(
                    System.Logger.Level.WARNING,
                    "partition " + index + " of '" + input.name()
                            + "' is silent while others have rows, and the watermark waits for it: to go on without it, set IDLETIMEOUT (EventTime.idleAfter)");
        }
    }

    /** Sets a partition's state, and says whether that changed it. */
    private boolean set(int index, int state, long nextOffset) {
        Partition partition = at(index);
        if (partition.state == state && partition.nextOffset == nextOffset) {
            return false;
        }
        setState(partition, state);
        partition.nextOffset = nextOffset;
        entries.offer(state, PartitionPositions.of(index, nextOffset), null);
        return true;
    }

    private void setState(Partition partition, int state) {
        openPartitions +=
                (state == EntryKind.PARTITION_OPEN ? 1 : 0) - (partition.state == EntryKind.PARTITION_OPEN ? 1 : 0);
        partition.state = state;
    }

    private Partition at(int index) {
        return partitions.computeIfAbsent(index, (int unused) -> new Partition());
    }
}
