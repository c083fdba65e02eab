package io.millrace.engine.internal.graph;

import io.millrace.engine.AsOfJoin;
import io.millrace.engine.IntervalJoin;
import io.millrace.engine.KeyedStream;
import io.millrace.engine.LookupJoin;
import io.millrace.engine.WindowedStream;
import io.millrace.operators.Window;
import io.millrace.operators.internal.join.LookupJoinOperator;
import io.millrace.operators.internal.join.Pairing;
import java.time.Duration;
import java.util.List;

/** A stream and its key fields. */
record GraphKeys(GraphStream stream, List<String> keys) implements KeyedStream {
    @Override
    public WindowedStream window(Window window) {
        return new GraphWindow(stream, window, keys);
    }

    @Override
    public IntervalJoin intervalJoin(KeyedStream right, Duration from, Duration to) {
        return new GraphJoins.Interval(join(right), from, to, (leftRow, rightRow) -> true);
    }

    @Override
    public AsOfJoin asOfJoin(KeyedStream right) {
        return new GraphJoins.AsOf(join(right), null);
    }

    @Override
    public LookupJoin lookupJoin(KeyedStream table) {
        return new GraphJoins.Lookup(join(table), new LookupJoinOperator.Updates(row -> false, false));
    }

    Pairing.Side side() {
        return new Pairing.Side(stream.schema(), keys);
    }

    private JoinParts join(KeyedStream right) {
        return new JoinParts(this, (GraphKeys) right, false, Duration.ZERO, List.of());
    }
}
