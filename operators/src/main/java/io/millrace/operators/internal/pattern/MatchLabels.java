package io.millrace.operators.internal.pattern;

import io.millrace.operators.internal.automaton.Automaton;
import io.millrace.operators.internal.automaton.MatchWatcher;
import io.millrace.row.BadRowException;
import io.millrace.row.internal.FlatRow;
import java.util.stream.IntStream;

/**
 * The position of each row of one match. Runs don't carry them, which is what lets them join. So a search whose match is wanted goes over its
 * rows once more, alone, and notes its way. The step's thread owns it.
 */
final class MatchLabels {
    /** Bounds the heap that one match takes, at 8 bytes each. */
    private static final int MAX_STEPS = 8_000_000;

    private static final int NO_STEP = -1;

    private final Automaton automaton;
    private final KeptRows rows;
    private final MatchStepper stepper;
    private final WordList positions = new WordList();

    /** Each has the step before it in its high half, and a position in its low. */
    private final WordList steps = new WordList();

    // A search's partial matches and the last step of each, before and after a row.
    private WordList partialMatches = new WordList();
    private WordList nextMatches = new WordList();
    private WordList lastSteps = new WordList();
    private WordList nextSteps = new WordList();

    MatchLabels(Automaton automaton, KeptRows rows, MatchStepper stepper) {
        this.automaton = automaton;
        this.rows = rows;
        this.stepper = stepper;
    }

    /** Labels the rows from a start to before an end: as the match that ends there, or else as the partial match that is then preferred. */
    void find(long start, long end, boolean isComplete) {
        steps.size = 0;
        partialMatches.size = 0;
        partialMatches.addAll(stepper.initial, 0, stepper.initial.length);
        lastSteps.size = 0;
        for (int i = 0; i < stepper.initial.length; i += stepper.width) {
            lastSteps.add(NO_STEP);
        }
        long last = NO_STEP;
        // Only a history reads the rows again. Other conditions have left their truths.
        FlatRow row = rows.current(start);
        for (long index = start; index < end; index++) {
            nextMatches.size = 0;
            stepper.beginKeptRow(rows.word(index, KeptRows.TRUTHS));
            row = stepper.width > 1 ? rows.current(index) : row;
            stepper.step(
                    partialMatches.words, 0, lastSteps.size, nextMatches, row, index, rows.word(index, KeptRows.TIME));
            if (index == end - 1) {
                last = addStep(isComplete ? stepper.completed : (int) stepper.sources.words[0]);
            } else {
                moveOn();
            }
        }
        positions.size = 0;
        positions.reserve((int) (end - start));
        for (int i = positions.size - 1; i >= 0; i--) {
            positions.words[i] = (int) steps.words[(int) last];
            last = steps.words[(int) last] >> Integer.SIZE;
        }
    }

    int size() {
        return positions.size;
    }

    /** Of the match's nth row. */
    int variable(int nth) {
        return automaton.variableAt((int) positions.words[nth]);
    }

    /** The rows that have just been labelled from this start. It allocates. */
    MatchWatcher.Match copyOf(long start, MatchWatcher.Progress progress) {
        return new MatchWatcher.Match(
                progress,
                IntStream.range(0, size())
                        .mapToObj(nth -> new MatchWatcher.LabelledRow(
                                rows.copyOf(start + nth), automaton.variables().get(variable(nth))))
                        .toList());
    }

    boolean isExcluded(int nth) {
        return automaton.isExcluded((int) positions.words[nth]);
    }

    private void moveOn() {
        nextSteps.size = 0;
        long[] sources = stepper.sources.words;
        for (int i = 0; i < stepper.sources.size; i++) {
            nextSteps.add(i > 0 && sources[i] == sources[i - 1] ? nextSteps.words[i - 1] : addStep((int) sources[i]));
        }
        WordList matches = partialMatches;
        partialMatches = nextMatches;
        nextMatches = matches;
        WordList done = lastSteps;
        lastSteps = nextSteps;
        nextSteps = done;
    }

    private int addStep(int partialMatch) {
        if (steps.size == MAX_STEPS) {
            throw new BadRowException(
                    "a match's rows, times the ways in which the pattern could take each, are more than " + MAX_STEPS
                            + ": bound the pattern with WITHIN, or make its conditions exclude each other");
        }
        steps.add(lastSteps.words[partialMatch] << Integer.SIZE | partialMatches.words[partialMatch * stepper.width]);
        return steps.size - 1;
    }
}
