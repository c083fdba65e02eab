package io.millrace.engine.internal.time;

import static io.millrace.operators.internal.Operator.END_OF_TIME;

import io.millrace.operators.internal.Durations;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import java.util.concurrent.TimeUnit;

/**
 * How far a watermark stays behind its feed's trusted time: as far as the user said, or else twice the worst disorder that the feed has
 * shown. Its watermark's thread owns it.
 */
public final class DisorderBound implements Persistent {
    /** The rule under which nothing is learnt. Journals store the rules: one from 0 up is a file's, and is its sample's worst disorder. */
    public static final long FIXED = -2;

    public static final long LIVE = -1;

    private static final long MAX_LIVE_NS = TimeUnit.MINUTES.toNanos(1);

    // The worst disorder halves at the end of each such period that had less.
    private static final long PERIOD_NS = TimeUnit.MINUTES.toNanos(10);
    private static final int LEAST_PERIOD_ROWS = 100;
    private static final long LEAST_KEPT_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private final boolean isStated;
    private final long statedNs;
    private long rule;
    private long worstNs;
    private long periodWorstNs;
    private long periodEndNs = END_OF_TIME;
    private long periodFirstRow;

    private DisorderBound(boolean isStated, long statedNs, long rule) {
        this.isStated = isStated;
        this.statedNs = statedNs;
        this.rule = rule;
        this.worstNs = Math.max(0, rule);
    }

    public static DisorderBound stated(long boundNs) {
        return new DisorderBound(true, boundNs, FIXED);
    }

    /** It follows this rule until the sequence gives another. */
    public static DisorderBound unstated(long rule) {
        return new DisorderBound(false, 0, rule);
    }

    public boolean isStated() {
        return isStated;
    }

    public boolean isOfFile() {
        return rule >= 0;
    }

    public long worstNs() {
        return worstNs;
    }

    long boundNs() {
        long twiceNs = Durations.plus(worstNs, worstNs);
        return isStated ? statedNs : isOfFile() ? twiceNs : Math.min(twiceNs, MAX_LIVE_NS);
    }

    long statedNs() {
        return statedNs;
    }

    /** A bound that has learnt nothing beyond this one's rule. */
    DisorderBound fresh() {
        return new DisorderBound(isStated, statedNs, rule);
    }

    /** A file that is taken up again keeps its first sample, so that a restart changes no result. */
    void follow(long newRule) {
        if (!isStated && newRule != rule && !(isOfFile() && newRule >= 0)) {
            rule = newRule;
            worstNs = Math.max(0, newRule);
            periodWorstNs = 0;
            periodEndNs = END_OF_TIME;
        }
    }

    /** A row that is no further behind than this teaches nothing. */
    long knownNs() {
        return rule == FIXED ? Long.MAX_VALUE : isOfFile() ? worstNs : periodWorstNs;
    }

    /** Takes how far the feed's row of this number is behind the trusted time. */
    void learn(long behindNs, long trustedNs, long row) {
        if (behindNs <= knownNs() || (rule == LIVE && behindNs > MAX_LIVE_NS)) {
            return;
        }
        // A file's bound never falls: waiting costs it nothing, and a late row is a bad one.
        if (rule == LIVE && behindNs > worstNs) {
            beginPeriod(trustedNs, row);
        }
        worstNs = Math.max(worstNs, behindNs);
        periodWorstNs = behindNs;
    }

    /** The trusted time from which {@link #age} has work to do. */
    long periodEndNs() {
        return periodEndNs;
    }

    void age(long trustedNs, long row) {
        if (trustedNs < periodEndNs || periodEndNs == END_OF_TIME || row - periodFirstRow < LEAST_PERIOD_ROWS) {
            return;
        }
        worstNs = Math.max(periodWorstNs, worstNs / 2 < LEAST_KEPT_NS ? 0 : worstNs / 2);
        periodWorstNs = 0;
        beginPeriod(worstNs == 0 ? END_OF_TIME : trustedNs, row);
    }

    @Override
    public void persist(SavedFields fields) {
        rule = fields.keep(rule);
        worstNs = fields.keep(worstNs);
        periodWorstNs = fields.keep(periodWorstNs);
        periodEndNs = fields.keep(periodEndNs);
        periodFirstRow = fields.keep(periodFirstRow);
        if (isStated) {
            rule = FIXED;
            worstNs = 0;
            periodEndNs = END_OF_TIME;
        }
    }

    private void beginPeriod(long trustedNs, long row) {
        periodEndNs = Durations.plus(trustedNs, PERIOD_NS);
        periodFirstRow = row;
    }
}
