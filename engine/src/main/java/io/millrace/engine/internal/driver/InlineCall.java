package io.millrace.engine.internal.driver;

import io.millrace.engine.internal.input.JobInput;
import io.millrace.engine.internal.input.RowPath;
import io.millrace.engine.internal.publish.RowChannel;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The hot path of an inline publish: it takes the lock, and the row through the operators. */
abstract class InlineCall implements RowChannel {
    private final InlineDriver driver;
    private final CallerLock callerLock;
    private final @Nullable SingleCaller sole;
    private final RowPath path;

    InlineCall(InlineDriver driver, CallerLock callerLock, RowPath path) {
        this.driver = driver;
        this.callerLock = callerLock;
        this.sole = callerLock.sole();
        this.path = path;
    }

    static RowChannel of(InlineDriver driver, CallerLock callerLock, JobInput input) {
        return input.node()
                .compiler()
                .newInstance(MethodHandles.lookup(), InlineCall.class, null, driver, callerLock, input.sharedPath());
    }

    @PerStep
    @Override
    public boolean tryOffer(FlatRow row) {
        SingleCaller caller = sole;
        if (!(caller == null ? callerLock.tryTake() : caller.tryEnter())) {
            return false;
        }
        try {
            path.onRow(row);
            driver.finishCall();
            return true;
        } catch (Throwable cause) {
            throw driver.fail(cause);
        } finally {
            if (caller == null) {
                callerLock.release();
            } else {
                caller.leave();
            }
        }
    }
}
