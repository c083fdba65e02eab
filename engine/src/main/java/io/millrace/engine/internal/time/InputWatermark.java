package io.millrace.engine.internal.time;

import static io.millrace.operators.internal.Operator.NO_TIME;

import io.millrace.operators.internal.Durations;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One input's watermark: its highest trusted event time, less the allowed disorder. A time far ahead of the trusted one is a jump, and
 * waits for later rows to bear it out, so that a wrong clock can't make other rows late. The sequencer's thread owns it.
 */
public final class InputWatermark implements Persistent {
    private static final long LEAST_JUMP_NS = TimeUnit.SECONDS.toNanos(1);
    private static final int GAPS_IN_A_JUMP = 20;

    // A feed's first rows say little about its gaps, and a short test should not wait for sixteen.
    private static final int YOUNG_ROWS = 100;
    private static final long LEAST_YOUNG_JUMP_NS = TimeUnit.MINUTES.toNanos(5);
    private static final int ROWS_TO_BEAR_OUT_YOUNG = 2;

    private static final long WILD_JUMP_NS = TimeUnit.DAYS.toNanos(7);
    private static final long NEAR_CLOCK_NS = TimeUnit.SECONDS.toNanos(5);

    private final DisorderBound bound;
    private final long maxSkewNs;
    private final boolean isSkewStated;
    private final PendingJumps jumps = new PendingJumps();
    private final MeanGap gap = new MeanGap();
    private final LateMajority lateMajority = new LateMajority();

    private long rows;
    private long trustedNs = NO_TIME;
    private long watermarkNs = NO_TIME;

    /** The trusted time when {@link #gap} last heard of it. */
    private long learntNs = NO_TIME;

    /** The job's clock at the last jump that did not lead past it, as a feed's first rows are. */
    private long jumpClockNs = NO_TIME;

    /** An earlier time changes nothing, so that most rows cost one comparison. */
    private long mattersFromNs = NO_TIME;

    /** What is never a jump while {@link #isUsual} can hold, and else less than any length. */
    private long usualAheadNs = Long.MIN_VALUE;

    private boolean hasPartitions;

    // What the bound says, at hand for the usual row.
    private long disorderNs;
    private long knownDisorderNs;
    private long usualBeforeNs;

    public InputWatermark(DisorderBound bound, long maxSkewNs, boolean isSkewStated) {
        this.isSkewStated = isSkewStated;
        this.bound = bound;
        this.maxSkewNs = maxSkewNs;
        readBound();
    }

    /** For an input with the given event time, or on processing time if that is null. */
    public static InputWatermark of(@Nullable TimeSpec time, DisorderBound bound) {
        return time == null
                ? new InputWatermark(bound, 0, true)
                : new InputWatermark(bound, time.maxSkewNs(), time.statedSkew() != null);
    }

    /** A new one under the same rules, for a partition of its input. */
    public InputWatermark forPartition() {
        return new InputWatermark(bound.fresh(), maxSkewNs, isSkewStated);
    }

    public DisorderBound bound() {
        return bound;
    }

    /** Takes one of {@link DisorderBound}'s rules. */
    public void learnBy(long rule) {
        bound.follow(rule);
        raiseTo(NO_TIME);
    }

    /** The bound on disorder that is in force. Of an input with partitions, it is the one that {@link #follow} was given. */
    public long disorderNs() {
        return disorderNs;
    }

    public long trustedNs() {
        return trustedNs;
    }

    /** Whether the row of this sequence number is a jump that nothing has settled yet. */
    public boolean isWaiting(long sequence) {
        return jumps.has(sequence);
    }

    /** Whether a row of this time is surely no jump, and settles none. */
    public boolean isOrdinary(long timeNs) {
        return timeNs < mattersFromNs || isUsual(timeNs);
    }

    public long watermarkNs() {
        return watermarkNs;
    }

    /** Takes a row's time, and says whether the watermark rose. */
    public boolean onRow(long timeNs, Arrival arrival) {
        if (!count(timeNs)) {
            return false;
        }
        if (isUsual(timeNs)) {
            onUsualRow(timeNs);
            return true;
        }
        return onOtherRow(timeNs, arrival);
    }

    /** The first part of {@link #onRow}, which says whether there is more to do. */
    public boolean count(long timeNs) {
        rows++;
        if (timeNs >= mattersFromNs) {
            return true;
        }
        if (trustedNs - timeNs > knownDisorderNs || rows <= LateMajority.VOTING_ROWS) {
            learnDisorder(timeNs);
            raiseTo(NO_TIME);
        }
        return false;
    }

    /** Whether such a time is a little after the trusted one, which the watermark has been following. */
    public boolean isUsual(long timeNs) {
        return timeNs - mattersFromNs < usualAheadNs && timeNs < usualBeforeNs;
    }

    /** The rest of {@link #onRow} for such a time. It returns the new watermark. */
    public long onUsualRow(long timeNs) {
        trustedNs = timeNs;
        mattersFromNs = timeNs + 1;
        watermarkNs = timeNs - disorderNs;
        return watermarkNs;
    }

    /** The rest of {@link #onRow} for any other. */
    public boolean onOtherRow(long timeNs, Arrival arrival) {
        // The rows since the last such one have moved time by small steps.
        if (trustedNs != learntNs) {
            learn(rows - 1, trustedNs);
        }
        jumps.add(timeNs, arrival.sequence(), arrival.position());
        judge(jumps.size() - 1, arrival);
        // A lone first row waits whatever the clock says.
        if (jumps.size() > (trustedNs == NO_TIME ? 1 : 0)
                && jumps.timeNs(jumps.size() - 1) == timeNs
                && isLiveGap(timeNs, arrival.clockNs())) {
            trust(timeNs, arrival);
        }
        while (jumps.size() > 1 && jumps.size() >= rowsToBearOut(arrival)) {
            trust(jumps.leastNs(), arrival);
        }
        learnDisorder(timeNs);
        bound.age(trustedNs, rows);
        return raiseTo(Durations.plus(trustedNs, -bound.boundNs()));
    }

    /** Takes a heartbeat or the end of the input, which are trusted, and says whether the watermark rose. */
    public boolean advanceTo(long timeNs) {
        trustedNs = Math.max(trustedNs, timeNs);
        learntNs = trustedNs;
        for (int i = jumps.size() - 1; i >= 0; i--) {
            if (jumps.timeNs(i) <= trustedNs) {
                jumps.remove(i, i + 1);
            }
        }
        return raiseTo(timeNs);
    }

    /** Takes the watermark of an input's partitions, to which every row matters, and their greatest bound. It says whether it rose. */
    public boolean follow(long partitionsNs, long partitionsDisorderNs) {
        hasPartitions = true;
        disorderNs = partitionsDisorderNs;
        return raiseTo(partitionsNs);
    }

    /** No row is coming to settle the jumps. A first row is trusted unless it is wild, and so is a likely gap that doesn't lead past the job's clock. */
    public void onSilence(Arrival arrival) {
        while (jumps.size() > 0 && trustsOnSilence(arrival.clockNs())) {
            long leastNs = jumps.leastNs();
            trust(leastNs, arrival);
            raiseTo(Durations.plus(trustedNs, -disorderNs));
        }
    }

    /** What {@link #persist} saved of a watermark: where it stood, and the highest time that it had taken. */
    public record Saved(long watermarkNs, long highestNs) {
        public static Saved read(SavedFields fields) {
            long highestNs = Math.max(fields.keep(0L), fields.keep(0L));
            long watermarkNs = fields.keep(0L);
            fields.skip();
            return new Saved(watermarkNs, Math.max(highestNs, watermarkNs));
        }
    }

    /** Load {@link #persistLearning} afterwards, where the checkpoint has it. Without that the feed counts as new. */
    @Override
    public void persist(SavedFields fields) {
        trustedNs = fields.keep(trustedNs);
        long firstJumpNs = fields.keep(jumps.size() == 0 ? NO_TIME : jumps.timeNs(0));
        watermarkNs = fields.keep(watermarkNs);
        mattersFromNs = fields.keep(mattersFromNs);
        if (fields.isLoading()) {
            learntNs = trustedNs;
            if (firstJumpNs != NO_TIME) {
                jumps.add(firstJumpNs, 0, Long.MIN_VALUE);
            }
        }
    }

    public void persistLearning(SavedFields fields) {
        rows = fields.keep(rows);
        learntNs = fields.keep(learntNs);
        jumpClockNs = fields.keep(jumpClockNs);
        hasPartitions = fields.keep(hasPartitions);
        disorderNs = fields.keep(disorderNs);
        gap.persist(fields);
        lateMajority.persist(fields);
        jumps.persist(fields);
        bound.persist(fields);
        if (fields.isLoading()) {
            raiseTo(NO_TIME);
        }
    }

    private void learnDisorder(long timeNs) {
        if (timeNs < trustedNs) {
            bound.learn(trustedNs - timeNs, trustedNs, rows);
        }
        boolean votes = rows <= LateMajority.VOTING_ROWS && !isSkewStated && timeNs < Math.min(watermarkNs, trustedNs);
        if (votes && lateMajority.vote(rows, trustedNs - timeNs)) {
            // The watermark can't fall, but it now stands until these rows have reached it.
            trustedNs = timeNs;
            learntNs = timeNs;
            gap.forget(rows);
        }
    }

    private void readBound() {
        disorderNs = hasPartitions ? disorderNs : bound.boundNs();
        knownDisorderNs = bound.knownNs();
        usualBeforeNs = bound.periodEndNs();
    }

    /** Takes out, from this one on, the times that are no jumps. One near the trusted time shows that those before it are early. */
    private void judge(int from, Arrival arrival) {
        int index = from;
        while (trustedNs != NO_TIME && index < jumps.size()) {
            long timeNs = jumps.timeNs(index);
            long jumpNs = jumpNs();
            if (timeNs > Durations.plus(trustedNs, jumpNs)) {
                index++;
            } else if (timeNs < Durations.plus(trustedNs, -jumpNs)) {
                // A slow clock proves nothing, or it would keep a real gap from ever being trusted.
                jumps.remove(index, index + 1);
            } else {
                jumps.reportEarly(index, arrival);
                jumps.remove(0, index + 1);
                index = 0;
                learn(rows, Math.max(trustedNs, timeNs));
            }
        }
    }

    private void trust(long timeNs, Arrival arrival) {
        // One night must not pass for the usual gap.
        learntNs = trustedNs == NO_TIME ? timeNs : Math.max(learntNs, Durations.plus(timeNs, -jumpNs()));
        trustedNs = Math.max(trustedNs, Math.max(timeNs, NO_TIME + 1));
        judge(0, arrival);
    }

    private void learn(long rowsSoFar, long newTrustedNs) {
        gap.learn(rowsSoFar, (double) newTrustedNs - learntNs);
        trustedNs = newTrustedNs;
        learntNs = newTrustedNs;
    }

    /** A time that lies further ahead than this is a jump. */
    private long jumpNs() {
        if (isSkewStated) {
            return maxSkewNs;
        }
        long leastNs = Math.max(bound.statedNs(), isYoung() ? LEAST_YOUNG_JUMP_NS : LEAST_JUMP_NS);
        long usualNs = Math.min(maxSkewNs, Math.max(leastNs, (long) (GAPS_IN_A_JUMP * gap.meanNs())));
        // Half of a learnt bound is left for the rows behind.
        return Math.max(usualNs, bound.isStated() ? 0 : bound.boundNs() / 2);
    }

    private boolean isYoung() {
        return rows <= YOUNG_ROWS && !lateMajority.hasWon();
    }

    private int rowsToBearOut(Arrival arrival) {
        return (isYoung() || trustedNs == NO_TIME) && !isWild(arrival) ? ROWS_TO_BEAR_OUT_YOUNG : PendingJumps.MAX_ROWS;
    }

    /** A feed's very first rows have only the job's clock to be ahead of. One that stands in 1970's first week is a test's. */
    /** Whether {@link #onSilence} would trust a jump at this time of the job's clock. */
    public boolean trustsOnSilence(long clockNs) {
        if (jumps.size() == 0) {
            return false;
        }
        long leastNs = jumps.leastNs();
        long likelyNs = jumps.size() > 1 ? Math.max(WILD_JUMP_NS, maxSkewNs) : maxSkewNs;
        return trustedNs == NO_TIME
                ? !isWildAt(clockNs)
                : leastNs <= Durations.plus(trustedNs, likelyNs) && leastNs <= Durations.plus(clockNs, NEAR_CLOCK_NS);
    }

    private boolean isWild(Arrival arrival) {
        if (trustedNs != NO_TIME) {
            return jumps.leastNs() > Durations.plus(trustedNs, WILD_JUMP_NS);
        }
        return isWildAt(arrival.clockNs());
    }

    private boolean isWildAt(long clockNs) {
        return clockNs > WILD_JUMP_NS && jumps.leastNs() > Durations.plus(clockNs, WILD_JUMP_NS);
    }

    /**
     * Whether the newest jump lands on the job's clock because the feed was quiet. A wrong clock can land there too while a backlog is read.
     * So a feed that has not caught up needs a second jump, after a pause in which no old row came.
     */
    private boolean isLiveGap(long timeNs, long clockNs) {
        if (timeNs > Durations.plus(clockNs, NEAR_CLOCK_NS)) {
            return false;
        }
        boolean hasCaughtUp = trustedNs >= Durations.plus(jumpClockNs, -NEAR_CLOCK_NS);
        boolean hasPaused = jumps.size() > 1 && clockNs >= Durations.plus(jumpClockNs, LEAST_JUMP_NS);
        jumpClockNs = clockNs;
        return trustedNs != NO_TIME && timeNs >= Durations.plus(clockNs, -NEAR_CLOCK_NS) && (hasCaughtUp || hasPaused);
    }

    private boolean raiseTo(long timeNs) {
        readBound();
        mattersFromNs = jumps.size() == 0 && !hasPartitions ? Durations.plus(trustedNs, 1) : NO_TIME;
        boolean rises = timeNs > watermarkNs;
        watermarkNs = Math.max(watermarkNs, timeNs);
        // From 1970 on, no difference of two times leaves the range of a long.
        boolean follows = jumps.size() == 0 && trustedNs >= 0 && watermarkNs == trustedNs - disorderNs;
        usualAheadNs = follows && !hasPartitions ? Math.min(maxSkewNs, LEAST_JUMP_NS) : Long.MIN_VALUE;
        return rises;
    }
}
