package io.millrace.examples;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.operators.KeyContext;
import io.millrace.operators.KeyedFunction;
import io.millrace.operators.RowEmitter;
import io.millrace.operators.State;
import io.millrace.operators.ValueState;
import io.millrace.row.BooleanField;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import io.millrace.row.TimestampField;
import java.util.concurrent.TimeUnit;

/** Reports each order that gets no fill within five seconds, with a keyed function and a timer. */
public final class UnfilledOrders {
    private static final Schema EVENT =
            Schema.builder().timestamp("ts").int64("order").bool("fill").build();
    private static final TimestampField TS = EVENT.timestampField("ts");
    private static final LongField ORDER = EVENT.longField("order");
    private static final BooleanField FILL = EVENT.booleanField("fill");
    private static final State<ValueState> OPEN = State.value("open", EVENT);
    private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(5);

    private UnfilledOrders() {}

    private static final class Watch implements KeyedFunction {
        @Override
        public void onRow(Row event, KeyContext order, RowEmitter out) {
            Row open = order.state(OPEN).get();
            if (!event.get(FILL)) {
                order.state(OPEN).set(event);
                order.setTimer(order.timeNs() + PATIENCE_NS);
            } else if (open != null && order.timeNs() <= open.get(TS) + PATIENCE_NS) {
                order.cancelTimer(open.get(TS) + PATIENCE_NS);
                order.state(OPEN).clear();
            }
        }

        @Override
        public void onTimer(KeyContext order, RowEmitter out) {
            out.add(order.key());
            order.state(OPEN).clear();
        }
    }

    public static void main(String[] args) {
        Pipeline pipeline = Pipeline.named("unfilled-orders");
        pipeline.input("events", EVENT, EventTime.of("ts"))
                .keyBy("order")
                .process(EVENT, new Watch(), OPEN)
                .to(order -> System.out.println("order " + order.get(ORDER) + " has no fill"));

        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher events = job.publisher("events");
            send(events, 0, 1, false);
            send(events, 1, 2, false);
            send(events, 2, 3, false);
            send(events, 4, 1, true);
            send(events, 8, 3, true); // A second too late.
        }
    }

    private static void send(Publisher events, long second, long order, boolean fill) {
        events.row().set(TS, TimeUnit.SECONDS.toNanos(second)).set(ORDER, order).set(FILL, fill);
        events.publish();
    }
}
