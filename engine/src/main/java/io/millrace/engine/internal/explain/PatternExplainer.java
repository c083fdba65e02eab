package io.millrace.engine.internal.explain;

import io.millrace.engine.Explanation.Evidence;
import io.millrace.engine.Explanation.Fate;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.trace.MatchTrace;
import io.millrace.engine.internal.trace.Passage;
import io.millrace.engine.internal.trace.RowContent;
import io.millrace.engine.internal.trace.Tracer;
import io.millrace.operators.internal.automaton.MatchWatcher.KeptRow;
import io.millrace.operators.internal.automaton.MatchWatcher.LabelledRow;
import io.millrace.operators.internal.automaton.MatchWatcher.Match;
import io.millrace.operators.internal.automaton.MatchWatcher.Progress;
import io.millrace.operators.internal.spec.PatternSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Cites the matches that a row is in or, if there are none, its key's partial matches just after it. */
final class PatternExplainer implements StepExplainer {
    /** Where matches overlap, a row can be in very many. */
    private static final int MAX_MATCHES = 10;

    /** No field has this name. */
    private static final String NUMBER = "";

    private final Node step;
    private final PatternSpec spec;
    private final Tracer tracer;
    private final MatchTrace own;
    private final int version;
    private final int mostRows;

    PatternExplainer(Node step, PatternSpec spec, Tracer tracer, int mostRows) {
        this.step = step;
        this.spec = spec;
        this.tracer = tracer;
        this.own = tracer.matchesOf(step);
        this.version = tracer.version();
        this.mostRows = mostRows;
    }

    @Override
    public Account begin(Passage passage) {
        Membership account = new Membership();
        if (!isResult(passage)) {
            tracer.addMatchListener(account);
        }
        return account;
    }

    @Override
    public List<Remembered> memoriesOf(Passage passage) {
        KeptRow kept = own.kept();
        return kept == null ? List.of() : List.of(new Remembered(0, List.of(), valuesOf(kept)));
    }

    /** Whether it is no row that the step takes, but a result that no one row gave. */
    private boolean isResult(Passage passage) {
        return passage.origin.id().step().equals(step.name());
    }

    private static Map<String, @Nullable Object> valuesOf(KeptRow row) {
        Map<String, @Nullable Object> values = RowContent.of(row.values());
        values.put(NUMBER, row.number());
        return values;
    }

    /** A later version may have another name for the step. */
    private boolean isSameStep(Node other) {
        return tracer.version() == version
                ? other.equals(step)
                : StepWork.specOf(other) instanceof PatternSpec later
                        && later.definition().equals(spec.definition());
    }

    private Citation cite(MatchTrace trace, Match match) {
        RowSearch search = new RowSearch(trace.step(), trace.moment(), tracer.version(), 0, List.of());
        List<Clue> clues = match.rows().stream()
                .skip(Math.max(0, match.rows().size() - mostRows))
                .map(labelled -> new Clue(labelled.row().timeNs(), valuesOf(labelled.row()), labelled.variable()))
                .toList();
        clues.forEach(search::add);
        Evidence.Kind kind = switch (match.progress()) {
            case MATCHED -> Evidence.Kind.MATCH;
            case TIMED_OUT -> Evidence.Kind.TIMEOUT;
            case OPEN -> Evidence.Kind.PARTIAL_MATCH;
        };
        return new Citation(kind, List.of(), match.rows().size(), clues, null, search);
    }

    /** Follows one row until no further match can have it. */
    private final class Membership implements Account, MatchTrace.Listener {
        private final Map<Match, Citation> matches = new LinkedHashMap<>();
        private List<Citation> partialMatches = List.of();
        private @Nullable KeptRow row;
        private boolean isInHand = true;
        private boolean isDecided;
        private String firstMatch = "";

        @Override
        public void onLaterRow(Passage other) {
            isInHand &= isResult(other);
        }

        @Override
        public void onResult(List<Account> earlier) {
            Match match = own.match();
            if (match != null) {
                matches.computeIfAbsent(match, unused -> cite(own, match));
            }
        }

        @Override
        public void onGiven(MatchTrace trace, Match match) {
            for (LabelledRow member : match.rows()) {
                if (matches.size() < MAX_MATCHES && isRow(trace, member.row())) {
                    matches.computeIfAbsent(match, unused -> cite(trace, match));
                    firstMatch = !firstMatch.isEmpty()
                            ? firstMatch
                            : "it is '" + member.variable() + "' in a "
                                    + (match.progress() == Progress.MATCHED
                                            ? "match that left"
                                            : "partial match that timed out")
                                    + " at sequence " + tracer.sequence();
                }
            }
        }

        @Override
        public void onDecided(MatchTrace trace, KeptRow decided) {
            isDecided |= isRow(trace, decided);
        }

        @Override
        public void onTaken(MatchTrace trace, IntFunction<List<Match>> open) {
            if (isInHand && trace.equals(own)) {
                row = own.kept();
                isInHand = false;
                partialMatches = open.apply(MAX_MATCHES).stream()
                        .map(match -> cite(trace, match))
                        .toList();
            }
        }

        @Override
        public boolean isWaiting() {
            return row != null && !isDecided && tracer.steps().stream().anyMatch(PatternExplainer.this::isSameStep);
        }

        @Override
        public Optional<Ending> withNoResult(boolean waits) {
            return Optional.of(
                    !matches.isEmpty()
                            ? new Ending(Fate.STORED, firstMatch)
                            : waits
                                    ? new Ending(Fate.WAITING, "a match may still take it")
                                    : new Ending(Fate.FILTERED, "it is in no match"));
        }

        @Override
        public List<Citation> citations() {
            return matches.isEmpty() ? partialMatches : List.copyOf(matches.values());
        }

        private boolean isRow(MatchTrace trace, KeptRow other) {
            KeptRow mine = isInHand && trace.equals(own) ? own.kept() : row;
            return mine != null
                    && !isDecided
                    && mine.number() == other.number()
                    && mine.timeNs() == other.timeNs()
                    && isSameStep(trace.step())
                    && RowContent.agree(RowContent.of(mine.values()), RowContent.of(other.values()));
        }
    }
}
