package io.millrace.engine.internal.context;

import io.millrace.operators.internal.ClockListener;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.logical.Stateful;

/** What reaches a keyed step apart from its streams, in order with them. */
public interface KeyedPort extends ClockListener {
    void inspect(StateQuery query);

    /** For a lookup join: it forgets all the rows of its table. */
    void clearTable();

    /** The port of an operator on the calling thread. */
    record Direct(Operator operator) implements KeyedPort {
        @Override
        public void onClock(long nowNs) {
            ((ClockListener) operator).onClock(nowNs);
        }

        @Override
        public void clearTable() {
            ((LookupJoinOperator) operator).clearTable();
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
