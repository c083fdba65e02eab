package io.millrace.engine.internal.context;

import io.millrace.operators.internal.ClockListener;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.logical.Stateful;

/** What reaches a keyed step apart from its streams, in order with them. */
public interface KeyedPort extends ClockListener {
    void inspect(StateQuery query);

    /** The port of an operator on the calling thread. */
    record Direct(Operator operator) implements KeyedPort {
        @Override
        public void onClock(long nowNs) {
            ((ClockListener) operator).onClock(nowNs);
        }

        @Override
        public void inspect(StateQuery query) {
            try {
                query.answer().complete(query.read((Stateful) operator));
            } catch (RuntimeException unreadable) {
                query.answer().completeExceptionally(unreadable);
            }
        }
    }
}
