package io.millrace.bench.peers.flink;

import static org.apache.flink.streaming.api.datastream.DataStreamUtils.reinterpretAsKeyedStream;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Track;
import io.millrace.bench.pattern.CardPayments;
import io.millrace.bench.pattern.PatternEvents;
import io.millrace.bench.pattern.Rebounds;
import io.millrace.bench.workload.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.PatternStream;
import org.apache.flink.cep.nfa.aftermatch.AfterMatchSkipStrategy;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Both patterns in Flink's CEP library, chained in one thread. Its SQL runs the same operator behind an exchange, and has no PREV. An event is
 * its key, its amount, and the amount of its key's event before.
 */
public final class FlinkPatterns {
    private static final TypeInformation<Tuple3<String, Long, Long>> EVENT =
            Types.TUPLE(Types.STRING, Types.LONG, Types.LONG);

    private FlinkPatterns() {}

    public static Contender start(Track track) throws Exception {
        return LocalJob.start(track, env -> {
            DataStream<Tuple3<String, Long, Long>> events = keyed(new FeedSource<>(AmountTuples::new).in(env, EVENT));
            DataStream<Long> digests = track.workload() instanceof CardPayments
                    ? cardTesting(events).select(match -> digest(match, "small"), Types.LONG)
                    : rebounds(events).select(match -> digest(match, "peak"), Types.LONG);
            digests.sinkTo(new ResultsSink<>(Long::longValue));
        });
    }

    private static PatternStream<Tuple3<String, Long, Long>> cardTesting(
            DataStream<Tuple3<String, Long, Long>> payments) {
        return CEP.pattern(
                payments,
                begin("small")
                        .where(SimpleCondition.of(payment -> payment.f1 < CardPayments.SMALL_CENTS))
                        .timesOrMore(CardPayments.LEAST_TRIES)
                        .consecutive()
                        .next("last")
                        .where(SimpleCondition.of(payment -> payment.f1 > CardPayments.LARGE_CENTS))
                        .within(Duration.ofMillis(CardPayments.WITHIN_MS)));
    }

    /** It needs no event time, so its events don't wait for a watermark. */
    private static PatternStream<Tuple3<String, Long, Long>> rebounds(DataStream<Tuple3<String, Long, Long>> trades) {
        return CEP.pattern(
                        keyed(trades.map(new WithPrevious(), EVENT)),
                        begin("peak")
                                .next("down")
                                .where(SimpleCondition.of(trade -> trade.f1 < trade.f2))
                                .timesOrMore(Rebounds.LEAST_FALLS)
                                .consecutive()
                                .next("last")
                                .where(SimpleCondition.of(trade -> trade.f1 > trade.f2)))
                .inProcessingTime();
    }

    private static Pattern<Tuple3<String, Long, Long>, Tuple3<String, Long, Long>> begin(String name) {
        return Pattern.begin(name, AfterMatchSkipStrategy.skipPastLastEvent());
    }

    private static DataStream<Tuple3<String, Long, Long>> keyed(DataStream<Tuple3<String, Long, Long>> events) {
        return reinterpretAsKeyedStream(events, event -> event.f0, Types.STRING);
    }

    private static long digest(Map<String, List<Tuple3<String, Long, Long>>> match, String firstPart) {
        List<Tuple3<String, Long, Long>> first = Objects.requireNonNull(match.get(firstPart));
        Tuple3<String, Long, Long> last =
                Objects.requireNonNull(match.get("last")).get(0);
        return PatternEvents.digest(
                last.f0.hashCode(), match.getOrDefault("down", first).size(), first.get(0).f1, last.f1);
    }

    /** Partial matches keep their events, so none is reused. */
    private record AmountTuples(PatternEvents events) implements RecordFactory<Tuple3<String, Long, Long>> {
        AmountTuples(Workload workload) {
            this((PatternEvents) workload);
        }

        @Override
        public long timeMs(long lap, int index) {
            return events.timeMs(lap, index);
        }

        @Override
        public Tuple3<String, Long, Long> make(long lap, int index) {
            return Tuple3.of(events.keys[index], events.cents[index], 0L);
        }
    }

    /** Spares the conditions a walk over the partial match. */
    private static final class WithPrevious
            extends RichMapFunction<Tuple3<String, Long, Long>, Tuple3<String, Long, Long>> {
        @SuppressWarnings("NullAway.Init") // Flink opens a function before it calls it.
        private transient ValueState<Long> previous;

        @Override
        public void open(OpenContext context) {
            previous = getRuntimeContext().getState(new ValueStateDescriptor<>("previous", Types.LONG));
        }

        @Override
        public Tuple3<String, Long, Long> map(Tuple3<String, Long, Long> trade) throws IOException {
            trade.f2 = Objects.requireNonNullElse(previous.value(), trade.f1);
            previous.update(trade.f1);
            return trade;
        }
    }
}
