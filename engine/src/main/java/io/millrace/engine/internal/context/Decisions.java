package io.millrace.engine.internal.context;

import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.internal.transaction.Decider;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What a job's commit steps decide: gathered for the journal, or taken from it where entries are played again. Until it is told to do either,
 * each step's condition decides. The first stage's thread owns it.
 *
 * <p>A row that is decided as it arrives is known by its entry's sequence. One that has waited, or is one of several that came of a row, is
 * known only by its place among that entry's. So each step has a channel for either sort.
 */
public final class Decisions {
    private static final int NONE = -1;

    private final Map<String, Step> steps = new HashMap<>();
    /** Two longs for each: the sequence, and the channel above a bit that says refused. */
    private final LongArrayList pending = new LongArrayList();

    /** OPEN leaves it to the condition. */
    public enum Decision {
        COMMITTED,
        REFUSED,
        OPEN
    }

    /** One step's earlier decisions. */
    @FunctionalInterface
    public interface Past {
        /** It is asked in the order of the rows. */
        Decision next(long sequence, boolean isOnArrival);
    }

    public static int channelOf(int number, boolean isOnArrival) {
        return 2 * number + (isOnArrival ? 0 : 1);
    }

    /** As the job is built. */
    public Step of(Node commit, EntryContext entryContext) {
        return steps.computeIfAbsent(commit.name(), name -> new Step(entryContext, commit.has(Node.Trait.MULTIPLIED)));
    }

    public boolean hasSteps() {
        return !steps.isEmpty();
    }

    /** With null, the step's condition decides again. */
    public void obey(String step, @Nullable Past past) {
        Step own = steps.get(step);
        if (own != null) {
            own.past = past;
        }
    }

    /** Gathers what a step's condition decides from now on, under the number that its journal has for it. */
    public void gather(String step, int number) {
        Objects.requireNonNull(steps.get(step)).number = number;
    }

    /** How many are gathered. */
    public int count() {
        return pending.size() / 2;
    }

    public long sequenceAt(int index) {
        return pending.getLong(2 * index);
    }

    public int channelAt(int index) {
        return (int) (pending.getLong(2 * index + 1) >> 1);
    }

    public boolean isRefusedAt(int index) {
        return (pending.getLong(2 * index + 1) & 1) != 0;
    }

    public void clear() {
        pending.clear();
    }

    /** One commit step's part in it. */
    public final class Step implements Decider {
        private final EntryContext entryContext;
        private final boolean isMultiplied;
        private @Nullable Past past;
        private int number = NONE;

        // The last decision on a row that had just arrived.
        private long lastSequence;
        private int lastIndex;
        private boolean hasReachedStep;

        private Step(EntryContext entryContext, boolean isMultiplied) {
            this.entryContext = entryContext;
            this.isMultiplied = isMultiplied;
        }

        @Override
        public boolean commits(boolean holds) {
            boolean isOnArrival = isOnArrival();
            Decision earlier = past == null ? Decision.OPEN : past.next(entryContext.sequence(), isOnArrival);
            if (earlier != Decision.OPEN) {
                return earlier == Decision.COMMITTED;
            }
            if (number != NONE && !isOnArrival) {
                add(false, holds);
            } else if (number != NONE) {
                if (lastSequence == entryContext.sequence() && !hasReachedStep) {
                    amend(holds);
                } else {
                    addOnArrival(holds);
                }
                hasReachedStep = true;
            }
            return holds;
        }

        /** A row that was bad or late on its way here has not counted, and must not where a later version takes it. */
        public void onFailureBefore() {
            if (gathers() && lastSequence != entryContext.sequence()) {
                addOnArrival(false);
                hasReachedStep = false;
            }
        }

        /** Nor has one that a later step took back from all that this one guards. */
        public void onFailureAfter() {
            if (gathers() && lastSequence == entryContext.sequence()) {
                amend(false);
            }
        }

        private boolean gathers() {
            return number != NONE && past == null && isOnArrival();
        }

        private boolean isOnArrival() {
            return !isMultiplied && !entryContext.isFiring() && entryContext.rowSequence() == entryContext.sequence();
        }

        private void addOnArrival(boolean commits) {
            lastSequence = entryContext.sequence();
            lastIndex = count();
            add(true, commits);
        }

        private void add(boolean isOnArrival, boolean commits) {
            pending.addLong(entryContext.sequence());
            pending.addLong(packed(isOnArrival, commits));
        }

        private void amend(boolean commits) {
            pending.setLong(2 * lastIndex + 1, packed(true, commits));
        }

        private long packed(boolean isOnArrival, boolean commits) {
            return 2L * channelOf(number, isOnArrival) + (commits ? 0 : 1);
        }
    }
}
