package io.millrace.cli.internal.terminal;

import io.millrace.row.diagnostic.Diagnosed;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;

/** The command's exit codes, and the message and code that a failure leads to. */
public final class ExitCodes {

    public static final int SUCCESS = 0;
    public static final int FAILED = 1;
    public static final int MISUSED = 2;

    private ExitCodes() {}

    /** As with {@code | head}: the reader has what it wanted. */
    public static boolean readerLeft(Throwable failure) {
        return (failure instanceof IOException
                        && String.valueOf(failure.getMessage()).contains("Broken pipe"))
                || (failure.getCause() != null && readerLeft(failure.getCause()));
    }

    /** Says what went wrong, and gives the exit code for it. */
    public static int report(Terminal terminal, Throwable problem, boolean showsStack) {
        if (readerLeft(problem)) {
            return SUCCESS;
        }
        Diagnostic diagnostic = Diagnostic.of(problem);
        boolean misuse = problem instanceof Diagnosed
                && (diagnostic.code() == Diagnostic.Code.INVALID
                        || diagnostic.code() == Diagnostic.Code.JOURNAL_MISMATCH);
        terminal.say("millrace: "
                + (problem instanceof Diagnosed || problem instanceof IOException
                        ? diagnostic.text(CommandWording.INSTANCE)
                        : problem + "; --debug shows where"));
        if (showsStack) {
            problem.printStackTrace(terminal.err());
        }
        return misuse ? MISUSED : FAILED;
    }
}
