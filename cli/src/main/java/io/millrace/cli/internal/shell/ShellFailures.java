package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;

/** Tells of the statements that fail, and remembers the worst. Any thread may call it. */
final class ShellFailures {
    private final Terminal terminal;
    private final boolean showsStacks;
    private int exitCode = ExitCodes.SUCCESS;
    private boolean readerLeft;

    ShellFailures(Terminal terminal, boolean showsStacks) {
        this.terminal = terminal;
        this.showsStacks = showsStacks;
    }

    void tell(Throwable problem) {
        int code = ExitCodes.report(terminal, problem, showsStacks);
        synchronized (this) {
            readerLeft |= ExitCodes.readerLeft(problem);
            exitCode = Math.max(exitCode, code);
        }
    }

    synchronized int exitCode() {
        return exitCode;
    }

    /** Whether nothing reads the output any more. */
    synchronized boolean readerLeft() {
        return readerLeft;
    }
}
