package io.millrace.engine.internal.job;

import io.millrace.engine.internal.flow.Input;
import io.millrace.engine.internal.flow.RowPath;
import io.millrace.operators.internal.codegen.PerStep;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The hot path of an inline publish: it takes the turn, and the row through the operators. */
abstract class InlineCall implements RowIntake {
    private final InlineDriver driver;
    private final Turn turn;
    private final @Nullable SoleCaller sole;
    private final RowPath path;

    InlineCall(InlineDriver driver, Turn turn, RowPath path) {
        this.driver = driver;
        this.turn = turn;
        this.sole = turn.sole();
        this.path = path;
    }

    static RowIntake of(InlineDriver driver, Turn turn, Input input) {
        return input.node()
                .compiler()
                .newInstance(MethodHandles.lookup(), InlineCall.class, null, driver, turn, input.sharedPath());
    }

    @PerStep
    @Override
    public boolean tryOffer(FlatRow row) {
        SoleCaller caller = sole;
        if (!(caller == null ? turn.tryTake() : caller.tryEnter())) {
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
                turn.release();
            } else {
                caller.leave();
            }
        }
    }
}
