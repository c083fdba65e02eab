package io.millrace.bench.peers.flink;

import static org.apache.flink.streaming.api.datastream.DataStreamUtils.reinterpretAsKeyedStream;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.PeerEvents;
import io.millrace.bench.peers.Total;
import io.millrace.bench.workload.W1;
import io.millrace.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** W1 and W2 in Flink's DataStream API. Events are tuples of key and amount, since those serialise faster than POJOs. */
public final class FlinkTotals {
    private static final TypeInformation<Total> TOTAL = Types.GENERIC(Total.class);

    private FlinkTotals() {}

    /** Source, aggregate and sink in one thread. */
    public static Contender chained(Track track) throws Exception {
        return LocalJob.start(track, env -> build(env, track, true));
    }

    /** The aggregate and the sink in a second thread, which gets events a buffer at a time. */
    public static Contender keyBy(Track track) throws Exception {
        return LocalJob.start(track, env -> build(env, track, false));
    }

    /** The same, with each event handed over at once. */
    public static Contender unbuffered(Track track) throws Exception {
        return LocalJob.start(track, env -> build(env.setBufferTimeout(0), track, false));
    }

    private static void build(StreamExecutionEnvironment env, Track track, boolean chained) {
        PeerEvents events = new PeerEvents(track.workload());
        @SuppressWarnings("unchecked") // Every key is of this type.
        TypeInformation<Object> keyType = (TypeInformation<Object>) TypeInformation.of(events.keyType());
        DataStream<Tuple2<Object, Long>> stream =
                new FeedSource<>(Tuples::new).in(env, Types.TUPLE(keyType, Types.LONG));
        if (events.windowed()) {
            stream = stream.filter(event -> event.f1 > W1.MIN_AMOUNT);
        }
        KeySelector<Tuple2<Object, Long>, Object> key = event -> event.f0;
        KeyedStream<Tuple2<Object, Long>, Object> keyed =
                chained ? reinterpretAsKeyedStream(stream, key, keyType) : stream.keyBy(key, keyType);
        DataStream<Total> totals = events.windowed()
                ? keyed.window(TumblingEventTimeWindows.of(Duration.ofMillis(PeerEvents.WINDOW_MS)))
                        .aggregate(new CountAndSum(), TOTAL, TOTAL)
                : keyed.map(new Running(), TOTAL);
        boolean windowed = events.windowed();
        totals.sinkTo(new ResultsSink<>(total -> total.digest(windowed)));
    }

    private static final class Tuples implements RecordFactory<Tuple2<Object, Long>> {
        private final Tuple2<Object, Long> tuple = new Tuple2<>();
        private final PeerEvents events;

        Tuples(Workload workload) {
            events = new PeerEvents(workload);
        }

        @Override
        public long timeMs(long lap, int index) {
            return events.timeMs(lap, index);
        }

        @Override
        public Tuple2<Object, Long> make(long lap, int index) {
            tuple.setFields(events.key(index), events.amount(index));
            return tuple;
        }
    }

    private static final class CountAndSum implements AggregateFunction<Tuple2<Object, Long>, Total, Total> {
        @Override
        public Total createAccumulator() {
            return new Total();
        }

        @Override
        public Total add(Tuple2<Object, Long> event, Total total) {
            return total.add(event.f0, event.f1);
        }

        @Override
        public Total getResult(Total total) {
            return total;
        }

        @Override
        public Total merge(Total one, Total other) {
            return one.merge(other);
        }
    }

    /** Heap state gives out the object that it holds, so a total changes in place, at one look-up for each event. */
    private static final class Running extends RichMapFunction<Tuple2<Object, Long>, Total> {
        @SuppressWarnings("NullAway.Init") // Flink opens a function before it calls it.
        private transient ValueState<Total> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("total", TOTAL));
        }

        @Override
        public Total map(Tuple2<Object, Long> event) throws IOException {
            Total total = state.value();
            if (total == null) {
                total = new Total();
                state.update(total);
            }
            return total.add(event.f0, event.f1);
        }
    }
}
