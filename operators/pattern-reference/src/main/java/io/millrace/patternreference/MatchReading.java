package io.millrace.patternreference;

import java.util.List;
import java.util.Random;

/**
 * A value that is read from a match, which prints as SQL writes it.
 *
 * @param variable empty for all rows; {@link PatternCase#SUBSET} for that
 */
public record MatchReading(Of of, String variable, int offset, int back, boolean isFinal) {
    /** What is read. FIRST and LAST are of the field x. */
    public enum Of {
        FIRST,
        LAST,
        SUM,
        MAX,
        COUNT,
        FIRST_ID,
        LAST_ID,
        CLASSIFIER,
        MATCH_NUMBER,
        TIMED_OUT
    }

    static MatchReading plain(Of of) {
        return new MatchReading(of, "", 0, 0, false);
    }

    /** One that gives a number. */
    static MatchReading any(Random random, List<String> variables, boolean isMeasure) {
        Of of = List.of(Of.values()).get(random.nextInt(isMeasure ? 7 : 5));
        boolean isOfOneRow = of != Of.SUM && of != Of.MAX && of != Of.COUNT;
        return new MatchReading(
                of,
                random.nextInt(4) == 0 ? "" : variables.get(random.nextInt(variables.size())),
                isOfOneRow ? random.nextInt(5) / 2 % 2 * (1 + random.nextInt(2)) : 0,
                isOfOneRow && random.nextInt(4) == 0 ? 1 + random.nextInt(2) : 0,
                isMeasure && random.nextInt(3) == 0);
    }

    @Override
    public String toString() {
        String qualifier = variable.isEmpty() ? "" : variable + ".";
        String call = switch (of) {
            case FIRST, LAST -> of + "(" + qualifier + "x, " + offset + ")";
            case FIRST_ID -> "FIRST(" + qualifier + "id, " + offset + ")";
            case LAST_ID -> "LAST(" + qualifier + "id, " + offset + ")";
            case SUM, MAX -> of + "(" + qualifier + "x)";
            case COUNT -> "COUNT(" + qualifier + "id)";
            case CLASSIFIER, MATCH_NUMBER, TIMED_OUT -> of + "()";
        };
        String reached = (isFinal ? "FINAL " : "") + call;
        return back == 0 ? reached : "PREV(" + reached + ", " + back + ")";
    }
}
