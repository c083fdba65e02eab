package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.Main;
import io.millrace.cli.internal.Terminal;

/** Tells of the statements that fail, and remembers the worst. Any thread may call it. */
final class Failures {
    private final Terminal terminal;
    private final boolean showsStacks;
    private int exitCode = Main.SUCCESS;
    private boolean readerLeft;

    Failures(Terminal terminal, boolean showsStacks) {
        this.terminal = terminal;
        this.showsStacks = showsStacks;
    }

    void tell(Throwable problem) {
        int code = Main.tell(terminal, problem, showsStacks);
        synchronized (this) {
            readerLeft |= Main.readerLeft(problem);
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
