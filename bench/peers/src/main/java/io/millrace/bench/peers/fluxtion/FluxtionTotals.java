package io.millrace.bench.peers.fluxtion;

import com.fluxtion.compiler.EventProcessorConfig;
import com.fluxtion.compiler.Fluxtion;
import com.fluxtion.compiler.builder.dataflow.DataFlow;
import com.fluxtion.runtime.EventProcessor;
import com.fluxtion.runtime.dataflow.aggregate.AggregateFlowFunction;
import com.fluxtion.runtime.dataflow.groupby.GroupBy;
import com.fluxtion.runtime.dataflow.helpers.Mappers;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.Caller;
import io.millrace.bench.peers.PeerEvents;
import io.millrace.bench.peers.Total;
import io.millrace.bench.workload.W1;
import java.util.function.Consumer;

/** W1 and W2 as a compiled Fluxtion data flow. What is public here is so for the generated code. */
public final class FluxtionTotals extends Caller {
    private static final String SINK = "totals";

    /** The one event object, filled again for each event. */
    public static final class Amount {
        private Object key = 0L;
        private long amount;

        public Object key() {
            return key;
        }

        public boolean isKept() {
            return amount > W1.MIN_AMOUNT;
        }
    }

    /** Fluxtion's own aggregates give one figure each, and two would need two groupings and a join. */
    public static final class CountAndSum extends Total implements AggregateFlowFunction<Amount, Total, CountAndSum> {
        @Override
        public Total aggregate(Amount event) {
            return add(event.key, event.amount);
        }

        @Override
        public Total get() {
            return this;
        }

        @Override
        public Total reset() {
            return clear();
        }
    }

    private final Amount event = new Amount();
    private final Object tick = new Object();
    private final EventProcessor<?> processor;
    private long clockMs;

    public FluxtionTotals(Track track) {
        super(track);
        Results results = track.results();
        processor = events.windowed()
                ? Fluxtion.compile(FluxtionTotals::tumbling)
                : Fluxtion.compile(FluxtionTotals::running);
        processor.init();
        // W2 needs this too, or each event would read the system's clock.
        processor.setClockStrategy(() -> clockMs);
        Consumer<GroupBy<Object, Total>> sink = events.windowed()
                ? window -> window.values().forEach(total -> results.add(total.digest(true)))
                : groups -> results.add(groups.lastValue().digest(false));
        processor.addSink(SINK, sink);
    }

    private static void tumbling(EventProcessorConfig config) {
        tune(config);
        DataFlow.subscribe(Amount.class)
                .filter(Amount::isKept)
                .groupByTumbling(Amount::key, Mappers::identity, CountAndSum::new, PeerEvents.WINDOW_MS)
                .sink(SINK);
    }

    private static void running(EventProcessorConfig config) {
        tune(config);
        DataFlow.subscribe(Amount.class).groupBy(Amount::key, CountAndSum::new).sink(SINK);
    }

    private static void tune(EventProcessorConfig config) {
        config.setSupportBufferAndTrigger(false);
    }

    @Override
    protected void send(Object key, long amount) {
        event.key = key;
        event.amount = amount;
        processor.onEvent(event);
    }

    /** A window that is closed by one of the next window's events is not published, so time moves by an event of its own. */
    @Override
    protected void advanceTo(long timeMs) {
        clockMs = timeMs;
        processor.onEvent(tick);
    }

    @Override
    protected void close() {
        processor.tearDown();
    }
}
