package io.millrace.engine.internal.durable;

import io.millrace.engine.JournalException;
import io.millrace.journal.internal.DamageException;
import java.io.IOException;

/** Words what goes wrong with a journal. */
final class Problems {
    static final System.Logger LOG = System.getLogger("io.millrace.engine");

    private Problems() {}

    /** Work on a journal's files. */
    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    static <T> T wording(Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw of(e);
        }
    }

    /** The journal's own messages stand alone. The system's are often a bare path. */
    static JournalException of(IOException cause) {
        boolean worded = cause instanceof DamageException || cause.getClass() == IOException.class;
        return new JournalException(
                worded ? String.valueOf(cause.getMessage()) : "can't use the journal: " + cause, cause);
    }

    static JournalException refusal(String message) {
        return new JournalException(message, null);
    }

    static void warn(String message) {
        LOG.log(System.Logger.Level.WARNING, () -> message);
    }
}
