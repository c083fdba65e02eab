package io.millrace.engine.internal.flow;

import io.millrace.operators.internal.Clocked;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.Stateful;

/** What reaches a keyed step apart from its streams, in order with them. */
public interface KeyedPort extends Clocked {
    void inspect(StateQuery query);

    /** The port of an operator on the calling thread. */
    record Direct(Operator operator) implements KeyedPort {
        @Override
        public void onClock(long nowNs) {
            ((Clocked) operator).onClock(nowNs);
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
