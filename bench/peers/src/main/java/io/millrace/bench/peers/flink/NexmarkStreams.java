package io.millrace.bench.peers.flink;

import static org.apache.flink.streaming.api.datastream.DataStreamUtils.reinterpretAsKeyedStream;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.flink.NexmarkAggregates.Answer;
import io.millrace.bench.peers.flink.NexmarkAggregates.Count;
import io.millrace.bench.peers.flink.NexmarkAggregates.HighestBids;
import io.millrace.bench.peers.flink.NexmarkAggregates.HighestCounts;
import io.millrace.bench.peers.flink.NexmarkAggregates.Leaders;
import io.millrace.bench.peers.flink.NexmarkAggregates.Sighting;
import io.millrace.bench.peers.flink.NexmarkAggregates.Sightings;
import io.millrace.bench.peers.flink.NexmarkObjects.Arrival;
import io.millrace.bench.peers.flink.NexmarkObjects.Bid;
import io.millrace.bench.workload.Nexmark;
import java.time.Duration;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** Nexmark in Flink's DataStream API. At parallelism 1 a stream can be keyed with no exchange, so each query is one chain. */
public final class NexmarkStreams {
    private static final Duration WINDOW = Duration.ofMillis(Nexmark.WINDOW_MS);
    private static final Duration SLIDE = Duration.ofMillis(Nexmark.SLIDE_MS);

    // Nothing in a chain is serialised, so generic types cost nothing.
    private static final TypeInformation<Answer> ANSWER = Types.GENERIC(Answer.class);
    private static final TypeInformation<Leaders> LEADERS = Types.GENERIC(Leaders.class);
    private static final TypeInformation<Sighting> SIGHTING = Types.GENERIC(Sighting.class);
    private static final TypeInformation<long[]> COUNT = PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;

    private NexmarkStreams() {}

    public static Contender start(Track track) throws Exception {
        return LocalJob.start(track, env -> build(env, ((Nexmark) track.workload()).question()));
    }

    private static void build(StreamExecutionEnvironment env, Nexmark.Question question) {
        ResultsSink<Bid> wholeBids =
                new ResultsSink<>(bid -> NexmarkAggregates.answerOf(bid).digest());
        ResultsSink<Answer> answers = new ResultsSink<>(Answer::digest);
        switch (question) {
            case Q0 -> bids(env).sinkTo(wholeBids);
            case Q1 -> bids(env).map(NexmarkStreams::converted).sinkTo(wholeBids);
            case Q2 ->
                bids(env)
                        .filter(bid -> bid.auction % 123 == 0)
                        .sinkTo(new ResultsSink<>(bid -> Nexmark.digest(bid.auction, 0, bid.price)));
            case Q5 ->
                leaders(countsByAuction(bids(env)), SLIDE, new HighestCounts()).sinkTo(answers);
            case Q7 -> leaders(bids(env), WINDOW, new HighestBids()).sinkTo(answers);
            case Q8 -> newSellers(env).sinkTo(answers);
            case Q11 -> sessions(bids(env)).sinkTo(answers);
        }
    }

    private static DataStream<Bid> bids(StreamExecutionEnvironment env) {
        return new FeedSource<>(NexmarkObjects::bids).in(env, Types.GENERIC(Bid.class));
    }

    /** The price becomes thousandths in a long, which is exact and needs no BigDecimal. */
    private static Bid converted(Bid bid) {
        bid.price *= 908;
        return bid;
    }

    /** Counts each slide once and then adds slides up, since a sliding window would count each bid five times. */
    private static DataStream<Answer> countsByAuction(DataStream<Bid> bids) {
        WindowFunction<long[], Answer, Long, TimeWindow> name = (auction, window, count, out) ->
                out.collect(new Answer(auction, 0, count.iterator().next()[0]));
        DataStream<Answer> slides = chainedBy(bids, bid -> bid.auction)
                .window(TumblingEventTimeWindows.of(SLIDE))
                .aggregate(new Count(), name, COUNT, ANSWER);
        return chainedBy(slides, Answer::id)
                .window(SlidingEventTimeWindows.of(WINDOW, SLIDE))
                .reduce((one, other) -> new Answer(one.id(), 0, one.value() + other.value()));
    }

    /** One key for all, since {@code windowAll} would bring an exchange. */
    private static <T> DataStream<Answer> leaders(
            DataStream<T> stream, Duration size, AggregateFunction<T, Leaders, Leaders> highest) {
        WindowFunction<Leaders, Answer, Long, TimeWindow> each =
                (key, window, leaders, out) -> leaders.iterator().next().answers.forEach(out::collect);
        return chainedBy(stream, any -> 0L)
                .window(TumblingEventTimeWindows.of(size))
                .aggregate(highest, each, LEADERS, ANSWER);
    }

    /** A window join is a keyed window over the union of its sides. Flink's own would add an exchange and keep every event. */
    private static DataStream<Answer> newSellers(StreamExecutionEnvironment env) {
        WindowFunction<Sighting, Answer, Long, TimeWindow> match = (id, window, sightings, out) -> {
            Sighting sighting = sightings.iterator().next();
            if (sighting.name != null && sighting.sells) {
                out.collect(new Answer(id, window.getStart(), sighting.name.length()));
            }
        };
        return chainedBy(
                        new FeedSource<>(NexmarkObjects::arrivals).in(env, Types.GENERIC(Arrival.class)),
                        Arrival::personId)
                .window(TumblingEventTimeWindows.of(WINDOW))
                .aggregate(new Sightings(), match, SIGHTING, ANSWER);
    }

    private static DataStream<Answer> sessions(DataStream<Bid> bids) {
        WindowFunction<long[], Answer, Long, TimeWindow> name = (bidder, session, count, out) -> out.collect(new Answer(
                bidder, session.getStart() + session.getEnd(), count.iterator().next()[0]));
        return chainedBy(bids, bid -> bid.bidder)
                .window(EventTimeSessionWindows.withGap(WINDOW))
                .aggregate(new Count(), name, COUNT, ANSWER);
    }

    private static <T> KeyedStream<T, Long> chainedBy(DataStream<T> stream, KeySelector<T, Long> key) {
        return reinterpretAsKeyedStream(stream, key, Types.LONG);
    }
}
