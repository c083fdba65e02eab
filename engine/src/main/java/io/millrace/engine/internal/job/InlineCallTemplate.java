package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.RowPath;
import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;

/** The hot path of an inline publish, as a {@link Specializer} template, so that it follows no chain of references. */
final class InlineCallTemplate implements RowIntake, InlineDriver.Calls {
    private static final Constants FIXED = Specializer.constants(MethodHandles.lookup(), Constants.class);

    private final IdleStrategy backOff = new BackoffIdleStrategy();

    record Constants(InlineDriver driver, Turn turn, RowPath path) {}

    @Override
    public RowIntake forNewCaller() {
        return new InlineCallTemplate();
    }

    @Override
    public boolean offer(FlatRow row, long timeoutNs) {
        if (!FIXED.turn().take(backOff, timeoutNs)) {
            return false;
        }
        try {
            FIXED.path().onRow(row);
            FIXED.driver().finishCall();
            return true;
        } catch (Throwable cause) {
            throw FIXED.driver().fail(cause);
        } finally {
            FIXED.turn().release();
        }
    }
}
