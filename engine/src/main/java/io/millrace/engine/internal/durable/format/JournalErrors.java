package io.millrace.engine.internal.durable.format;

import io.millrace.engine.JournalException;
import io.millrace.journal.internal.DamageException;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.io.IOException;

/** Builds the exceptions and warnings for what goes wrong with a journal. */
public final class JournalErrors {
    public static final System.Logger LOG = System.getLogger("io.millrace.engine");

    private JournalErrors() {}

    /** Work on a journal's files. */
    @FunctionalInterface
    public interface Work<T> {
        T run() throws IOException;
    }

    public static <T> T wording(Work<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw of(e);
        }
    }

    /** The journal's own messages stand alone. The system's are often a bare path. */
    public static JournalException of(IOException cause) {
        boolean worded = cause instanceof DamageException || cause.getClass() == IOException.class;
        return new JournalException(
                worded ? String.valueOf(cause.getMessage()) : "can't use the journal: " + cause, cause);
    }

    public static JournalException refusal(String message, Remedy... remedies) {
        return new JournalException(Diagnostic.of(Diagnostic.Code.JOURNAL_MISMATCH, message, remedies), null);
    }

    public static void warn(String message) {
        LOG.log(System.Logger.Level.WARNING, () -> message);
    }
}
