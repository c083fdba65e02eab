package io.millrace.row.diagnostic;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * An error or a warning. Immutable.
 *
 * @param message what is wrong; it names no {@link Setting}, and ends with the fix if there are no remedies
 * @param place where in the user's query, pipe or pipeline file it is
 * @param remedies ways to fix it, any one of which is enough
 */
public record Diagnostic(Code code, String message, Optional<TextPosition> place, List<Remedy> remedies) {
    /** The kind of error or warning. Programs should test this, and not the message. */
    public enum Code {
        /** A query, a pipeline or an option is wrong. */
        INVALID,

        /** One row can't be used. */
        BAD_ROW,
        /** A file, a server or a journal can't be read or written. */
        IO,
        /** A sound journal doesn't fit what was asked of it. */
        JOURNAL_MISMATCH,
        /** A running job gave up. */
        JOB_FAILED,
        /** The work goes on, though perhaps not as the user meant. */
        WARNING,
        /** An exception that Millrace has no words for. */
        UNEXPECTED
    }

    /** Copies the remedies. */
    public Diagnostic {
        remedies = List.copyOf(remedies);
    }

    /** A diagnostic that points at no place in the user's text. */
    public static Diagnostic of(Code code, String message, Remedy... remedies) {
        return new Diagnostic(code, message, Optional.empty(), List.of(remedies));
    }

    /** What an exception says: its own diagnostic if it is {@link Diagnosed}, or else its message. */
    public static Diagnostic of(Throwable failure) {
        if (failure instanceof Diagnosed diagnosed) {
            return diagnosed.diagnostic();
        }
        if (failure instanceof IOException || failure instanceof IllegalArgumentException) {
            return of(
                    failure instanceof IOException ? Code.IO : Code.INVALID,
                    Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
        }
        return of(Code.UNEXPECTED, failure.toString());
    }

    /** A copy with words before its message, such as where the row is. */
    public Diagnostic prefixed(String words) {
        return withMessage(words + message);
    }

    /** A copy with another message, and the same remedies. */
    public Diagnostic withMessage(String other) {
        return new Diagnostic(code, other, place, remedies);
    }

    /** A copy with another code. */
    public Diagnostic withCode(Code other) {
        return new Diagnostic(other, message, place, remedies);
    }

    /** A copy with another place in the user's text, or with none. */
    public Diagnostic withPlace(Optional<TextPosition> other) {
        return new Diagnostic(code, message, other, remedies);
    }

    /** The message, and the remedies that this wording's users can take. */
    public String summary(Wording wording) {
        List<String> ways = remedies.stream()
                .flatMap(remedy -> remedy.text(wording).stream())
                .toList();
        StringBuilder text = new StringBuilder(message);
        for (int i = 0; i < ways.size(); i++) {
            text.append(i == 0 ? ": " : i == ways.size() - 1 ? ", or " : ", ").append(ways.get(i));
        }
        return text.toString();
    }

    /** The {@link #summary}, and then its place on further lines. */
    public String text(Wording wording) {
        return summary(wording) + place.map(at -> "\n" + at).orElse("");
    }

    /** The {@link #text}, with settings named by their Java methods. */
    @Override
    public String toString() {
        return text(Wording.JAVA);
    }
}
