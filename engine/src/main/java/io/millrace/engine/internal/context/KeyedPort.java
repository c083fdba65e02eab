package io.millrace.engine.internal.context;

import io.millrace.operators.internal.ClockListener;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.keyedstate.ExpiringKeys;
import io.millrace.operators.internal.logical.Stateful;

/** What reaches a keyed step apart from its streams, in order with them. */
public interface KeyedPort extends ClockListener {
    void inspect(StateQuery query);

    /** For a step that keeps a table's rows: it forgets them all. */
    void clearTable();

    /** The port of an operator on the calling thread. */
    record Direct(Operator operator) implements KeyedPort {
        @Override
        public void onClock(long nowNs) {
            ((ClockListener) operator).onClock(nowNs);
        }

        @Override
        public void clearTable() {
            if (operator instanceof LookupJoinOperator join) {
                join.clearTable();
            } else {
                ((ExpiringKeys) operator).expiry().forgetAll();
            }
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
