package io.millrace.engine.internal.input;

import static io.millrace.operators.internal.Operator.END_OF_TIME;
import static io.millrace.operators.internal.Operator.NO_TIME;

import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.entry.PartitionPositions;
import io.millrace.engine.internal.graph.InputNode;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.TimeRequirements;
import io.millrace.engine.internal.stage.OperatorChain;
import io.millrace.engine.internal.time.Arrival;
import io.millrace.engine.internal.time.InputWatermark;
import io.millrace.operators.internal.Durations;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Tells the steps after an input whether a row is early, and whether it may wait for the watermark. A row after a real gap has to end its
 * key's time to live, and one from a wrong clock must not; only later rows show which a jump is. So where a step has to know, the gate
 * holds a jump until it is settled. The sequencer's thread owns it.
 */
public final class JumpGate {
    private static final int SPARE_ROWS = 16;

    // A jump to a time between these, around the job's clock, is a live feed's. It has happened, and someone waits for
    // its result.
    private static final long LIVE_BEHIND_NS = TimeUnit.DAYS.toNanos(1);
    private static final long LIVE_AHEAD_NS = TimeUnit.SECONDS.toNanos(5);

    /** No feed is thought to pause for so long, where no row says that it did. */
    private static final long WILD_NS = TimeUnit.DAYS.toNanos(300);

    private final int index;
    private final EntryContext entryContext;
    private final TimeRequirements needs;
    private final InputWatermark watermark;
    private final InputPartitions partitions;
    private final Arrival arrival;
    private final Operator head;
    private final HeldRows held;
    private final boolean isInUse;
    private boolean isAwaited;

    /** The gates of the other inputs that can hold rows. */
    private JumpGate[] others = {};

    JumpGate(
            int index,
            OperatorChain chain,
            TimeRequirements needs,
            InputPartitions partitions,
            Arrival arrival,
            Operator head) {
        Plan plan = chain.jobContext.plan();
        InputNode node = plan.inputs().get(index);
        this.index = index;
        this.entryContext = chain.entryContext;
        this.needs = needs;
        this.watermark = chain.jobContext.counters().input(index).watermark();
        this.partitions = partitions;
        this.arrival = arrival;
        this.head = head;
        this.held = new HeldRows(node.schema(), needs.heedsJumps() ? SPARE_ROWS : 0);
        this.isAwaited = plan.replies();
        this.isInUse = plan.inputs().stream()
                .anyMatch(input -> TimeRequirements.of(plan, input).heedsJumps());
    }

    /** Lets the gates of one job know each other. */
    @SuppressWarnings("ReferenceEquality")
    public // Gates have no other equality.
    static void link(List<JumpGate> gates) {
        for (JumpGate gate : gates) {
            gate.others = gates.stream()
                    .filter(other -> other != gate && other.needs.heedsJumps())
                    .toArray(JumpGate[]::new);
        }
    }

    /** Whether the input's rows have to go by {@link #admits}. */
    boolean isInUse() {
        return isInUse;
    }

    /** For a job that has no reply, and yet a caller who takes the results of some rows. */
    void awaitResults(boolean awaits) {
        isAwaited = awaits;
    }

    /** Whether it holds the row of this entry. It allocates. */
    public boolean holds(long sequence) {
        return IntStream.range(0, held.size()).anyMatch(at -> held.at(at).sequence == sequence);
    }

    HeldRows held() {
        return held;
    }

    /**
     * Whether a row goes on as usual. If not, have the watermark judge it, and call {@link #onJudged}.
     *
     * @param timeNs the end of time for a row with no event time
     */
    boolean admits(long timeNs) {
        if (others.length > 0) {
            releaseOthersUpTo(timeNs);
        }
        entryContext.timing(usualTiming());
        return watermark.isOrdinary(timeNs) || !needs.heedsJumps();
    }

    void onJudged(FlatRow row, long timeNs) {
        releaseSettled();
        InputWatermark own = partitions.watermarkAt(entryContext.position());
        int timing = usualTiming();
        if (own.isWaiting(entryContext.sequence()) && isAhead(own, timeNs)) {
            long trustedNs = own.trustedNs();
            long clockNs = arrival.clockNs();
            boolean isWild = trustedNs != NO_TIME && timeNs > Durations.plus(trustedNs, WILD_NS);
            boolean matters = ((needs.expiresState() || needs.matchesPatterns()) && trustedNs != NO_TIME)
                    || (needs.reorders() && timing == EntryContext.MAY_WAIT);
            if (isAwaited) {
                timing = isWild || (isLive(trustedNs, clockNs) && timeNs > clockNs + LIVE_AHEAD_NS)
                        ? EntryContext.EARLY
                        : timing;
            } else if (ordersFile() || (matters && !isLive(timeNs, clockNs))) {
                hold(row, timeNs, isWild);
                return;
            }
        }
        entryContext.timing(timing);
        head.onRow(row, timeNs);
    }

    void releaseSettled() {
        int at = 0;
        while (at < held.size()) {
            HeldRows.Held row = held.at(at);
            InputWatermark own = partitions.watermarkAt(row.position);
            if (own.isWaiting(row.sequence)) {
                at++;
            } else {
                release(at, isAhead(own, row.timeNs));
            }
        }
    }

    /** Takes a time that the user vouches for, or the end of the input. */
    public void onHeartbeat(long timeNs) {
        if (timeNs == END_OF_TIME) {
            onSilence();
        } else {
            releaseUpTo(timeNs);
        }
    }

    /** No row is coming to settle those that are held. */
    void onSilence() {
        while (held.size() > 0) {
            release(0, held.at(0).isWild);
        }
    }

    void onSilenceOf(int partition) {
        int at = 0;
        while (at < held.size()) {
            if (PartitionPositions.partition(held.at(at).position) == partition) {
                release(at, held.at(at).isWild);
            } else {
                at++;
            }
        }
    }

    /** Another feed that has got as far bears a jump out. So inputs that are in order keep their order among each other. */
    private void releaseOthersUpTo(long timeNs) {
        for (JumpGate other : others) {
            other.releaseUpTo(timeNs);
        }
    }

    private void releaseUpTo(long timeNs) {
        int at = 0;
        while (at < held.size()) {
            if (held.at(at).timeNs <= timeNs) {
                release(at, held.at(at).isWild && timeNs == END_OF_TIME);
            } else {
                at++;
            }
        }
    }

    /** Rows wait for the watermark only while some input that is put in order has a bound. */
    private int usualTiming() {
        boolean hasBound = watermark.disorderNs() > 0;
        for (JumpGate other : others) {
            hasBound |= other.needs.reorders() && other.watermark.disorderNs() > 0;
        }
        return isAwaited ? EntryContext.AWAITED : hasBound ? EntryContext.MAY_WAIT : EntryContext.PROMPT;
    }

    /** Nobody waits for a file's results. So its jumps are put in order like any row, even with a bound of 0. */
    private boolean ordersFile() {
        return needs.reorders() && watermark.bound().isOfFile() && !isAwaited;
    }

    private int timingOf(HeldRows.Held released, boolean isEarly) {
        if (isEarly) {
            return ordersFile() && !needs.expiresState() ? EntryContext.MAY_WAIT : EntryContext.EARLY;
        }
        for (int at = 0; at < held.size() && ordersFile(); at++) {
            if (held.at(at).timeNs < released.timeNs) {
                return EntryContext.MAY_WAIT;
            }
        }
        return usualTiming();
    }

    private void hold(FlatRow row, long timeNs, boolean isWild) {
        HeldRows.Held copy = held.add();
        copy.row.load(row);
        copy.timeNs = timeNs;
        copy.sequence = entryContext.sequence();
        copy.position = entryContext.position();
        copy.isWild = isWild;
    }

    private void release(int at, boolean isEarly) {
        HeldRows.Held row = held.remove(at);
        long sequence = entryContext.sequence();
        int inputIndex = entryContext.inputIndex();
        long position = entryContext.position();
        boolean isFiring = entryContext.isFiring();
        entryContext.resume(sequence, index, false);
        entryContext.cameWith(row.sequence);
        entryContext.position(row.position);
        entryContext.timing(timingOf(row, isEarly));
        head.onRow(row.row, row.timeNs);
        entryContext.resume(sequence, inputIndex, isFiring);
        entryContext.position(position);
    }

    /** A time within the bound on disorder is like any other. */
    private static boolean isAhead(InputWatermark own, long timeNs) {
        return timeNs > Durations.plus(own.trustedNs(), own.disorderNs());
    }

    /** A clock that stands on the first day of 1970 is a test's, and says nothing. */
    private static boolean isLive(long timeNs, long clockNs) {
        return clockNs > LIVE_BEHIND_NS && timeNs >= clockNs - LIVE_BEHIND_NS && timeNs <= clockNs + LIVE_AHEAD_NS;
    }
}
