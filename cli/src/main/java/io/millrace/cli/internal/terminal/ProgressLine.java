package io.millrace.cli.internal.terminal;

import io.millrace.engine.Replay;
import java.util.function.LongSupplier;

/** Shows how far a long run has got, in one line of a terminal that it rewrites. One thread owns it. */
public final class ProgressLine implements Replay.Progress, AutoCloseable {
    private static final long PERIOD_NS = 250_000_000;
    private static final String ERASE = "\r\u001b[K";

    private final Terminal terminal;
    private final boolean wanted;
    private final LongSupplier clockNs;
    private long dueNs;
    private long firstSequence = -1;
    private boolean shown;

    /** Rows that go to the terminal show progress themselves. */
    public ProgressLine(Terminal terminal, boolean printsRows, LongSupplier clockNs) {
        this.terminal = terminal;
        this.wanted = terminal.errIsTerminal() && !(printsRows && terminal.outIsTerminal());
        this.clockNs = clockNs;
        this.dueNs = clockNs.getAsLong() + 4 * PERIOD_NS;
    }

    @Override
    public void at(long sequence, long lastSequence) {
        firstSequence = firstSequence < 0 ? sequence : firstSequence;
        if (wanted && clockNs.getAsLong() - dueNs >= 0) {
            dueNs = clockNs.getAsLong() + PERIOD_NS;
            shown = true;
            terminal.err()
                    .print(ERASE + "sequence " + sequence + " of " + lastSequence + " ("
                            + 100 * (sequence - firstSequence) / Math.max(1, lastSequence - firstSequence) + "%)");
            terminal.err().flush();
        }
    }

    /** Clears the line, so that rows can be printed on the same terminal. */
    public void closeBeforeRows() {
        if (terminal.outIsTerminal()) {
            close();
        }
    }

    @Override
    public void close() {
        if (shown) {
            shown = false;
            terminal.err().print(ERASE);
            terminal.err().flush();
        }
    }
}
