package io.millrace.engine.internal.job;

import io.millrace.operators.internal.Specializer;
import io.millrace.row.internal.FlatRow;
import java.lang.invoke.MethodHandles;

/** The hot path of an inline publish, as a {@link Specializer} template. */
@SuppressWarnings("NullAway") // A field is null exactly where the shape says so.
final class InlineCallTemplate implements RowIntake {
    private static final boolean LOCKS = Specializer.shape(MethodHandles.lookup(), InlineDriver.Locking.class)
            .locks();
    private static final InlineDriver.Call FIXED = Specializer.fixed(MethodHandles.lookup(), InlineDriver.Call.class);

    private final InlineDriver.Call own;

    InlineCallTemplate(InlineDriver.Call own) {
        this.own = own;
    }

    @Override
    public boolean tryOffer(FlatRow row) {
        InlineDriver.Call call = FIXED == null ? own : FIXED;
        if (!(LOCKS ? call.turn().tryTake() : call.sole().tryEnter())) {
            return false;
        }
        try {
            call.path().onRow(row);
            call.driver().finishCall();
            return true;
        } catch (Throwable cause) {
            throw call.driver().fail(cause);
        } finally {
            if (LOCKS) {
                call.turn().release();
            } else {
                call.sole().leave();
            }
        }
    }
}
