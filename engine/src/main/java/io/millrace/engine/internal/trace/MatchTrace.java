package io.millrace.engine.internal.trace;

import io.millrace.engine.internal.graph.Node;
import io.millrace.operators.internal.automaton.MatchWatcher;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one pattern's step is doing just now, in one version. The replay's thread owns it. */
public final class MatchTrace implements MatchWatcher {
    private static final long NO_RESULT = 0;

    private final Node step;
    private final List<Listener> listeners;
    private final Supplier<Passage.Moment> moments;
    private @Nullable KeptRow kept;
    private @Nullable Match match;
    private long resultNumber = NO_RESULT;

    /** Hears of every pattern, in this version and the later ones. */
    public interface Listener {
        /** After the match's results. */
        void onGiven(MatchTrace trace, Match match);

        void onDecided(MatchTrace trace, KeptRow row);

        /** As {@link MatchWatcher#onTaken}. */
        void onTaken(MatchTrace trace, IntFunction<List<Match>> partialMatches);
    }

    MatchTrace(Node step, List<Listener> listeners, Supplier<Passage.Moment> moments) {
        this.step = step;
        this.listeners = listeners;
        this.moments = moments;
    }

    public Node step() {
        return step;
    }

    /** Just after the last row that the step was given. */
    public Passage.Moment moment() {
        return moments.get();
    }

    /** That row, if the step has kept it. */
    public @Nullable KeptRow kept() {
        return kept;
    }

    /** The match whose results are being given. */
    public @Nullable Match match() {
        return match;
    }

    void beginRow() {
        kept = null;
        resultNumber = NO_RESULT;
    }

    /** Whether a result or a failure is not that of the row in hand, which has only ended an earlier match or let time pass. */
    boolean isAboutEarlierRow() {
        return resultNumber != NO_RESULT && (kept == null || kept.number() != resultNumber);
    }

    @Override
    public void onKept(KeptRow row) {
        kept = row;
        resultNumber = NO_RESULT;
    }

    @Override
    public void onMatch(Match begun) {
        match = begun;
    }

    @Override
    public void onResult(long number) {
        resultNumber = number;
    }

    @Override
    public void onMatchEnd(boolean isRefused) {
        Match given = Objects.requireNonNull(match);
        match = null;
        resultNumber = NO_RESULT;
        if (!isRefused) {
            listeners.forEach(listener -> listener.onGiven(this, given));
        }
    }

    @Override
    public void onDecided(KeptRow row) {
        resultNumber = NO_RESULT;
        listeners.forEach(listener -> listener.onDecided(this, row));
    }

    @Override
    public void onTaken(IntFunction<List<Match>> partialMatches) {
        listeners.forEach(listener -> listener.onTaken(this, partialMatches));
    }
}
