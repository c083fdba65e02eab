package io.millrace.bench.peers.jet;

import com.hazelcast.config.Config;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.function.ToLongFunctionEx;
import com.hazelcast.jet.aggregate.AggregateOperation;
import com.hazelcast.jet.aggregate.AggregateOperation1;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.DAG;
import com.hazelcast.jet.core.Edge;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.SlidingWindowPolicy;
import com.hazelcast.jet.core.TimestampKind;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.core.processor.Processors;
import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Results;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.LapFeed;
import io.millrace.bench.peers.PeerEvents;
import io.millrace.bench.peers.Total;
import io.millrace.bench.workload.W1;
import java.util.List;

/** W1 and W2 as a core DAG of source, aggregate and sink, on one member of Hazelcast. */
public final class JetTotals {
    private static final String LOOPBACK = "127.0.0.1";

    private JetTotals() {}

    /** Jet deals vertices to its threads in turn, so of two, one gets the aggregate and the other both source and sink. */
    public static Contender start(Track track, int threads) throws Exception {
        LapFeed feed = LapFeed.open(track);
        DAG dag = new DAG();
        Vertex source = dag.newVertex("source", FeedProcessor::new).localParallelism(1);
        Vertex totals = dag.newVertex("totals", new PeerEvents(track.workload()).windowed() ? tumbling() : running())
                .localParallelism(1);
        Vertex sink = dag.newVertex("sink", ResultsProcessor::new).localParallelism(1);
        dag.edge(Edge.between(source, totals).isolated())
                .edge(Edge.between(totals, sink).isolated());
        HazelcastInstance member = Hazelcast.newHazelcastInstance(config(threads));
        return feed.drive(member.getJet().newLightJob(dag).getFuture(), member::shutdown);
    }

    /** The filter is part of the aggregate, since a vertex of its own would cost each event another queue. */
    private static SupplierEx<Processor> tumbling() {
        AggregateOperation1<Event, Total, Total> countAndSum = AggregateOperation.withCreate(Total::new)
                .<Event>andAccumulate((total, event) -> total.add(event.key(), event.amount()))
                .andExportFinish(total -> total);
        FunctionEx<Event, Object> key = Event::key;
        ToLongFunctionEx<Event> time = Event::timeMs;
        return Processors.aggregateToSlidingWindowP(
                List.of(key),
                List.of(time),
                TimestampKind.EVENT,
                SlidingWindowPolicy.tumblingWinPolicy(PeerEvents.WINDOW_MS),
                0,
                AggregateOperations.filtering(event -> event.amount() > W1.MIN_AMOUNT, countAndSum),
                (start, end, group, total, early) -> total.isEmpty() ? null : total);
    }

    /** Each result is a copy, since it waits in a queue while its total moves on. */
    private static SupplierEx<Processor> running() {
        SupplierEx<Total> create = Total::new;
        return Processors.<Event, Object, Total, Total>mapStatefulP(
                0,
                Event::key,
                event -> 0,
                create,
                (total, key, event) -> new Total().merge(total.add(key, event.amount())),
                null,
                null);
    }

    private static Config config(int threads) {
        Config config = new Config()
                .setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.local.localAddress", LOOPBACK)
                .setProperty("hazelcast.health.monitoring.level", "OFF")
                // A worker with nothing to do then spins, where it would park for 25 microseconds or more.
                .setProperty("hazelcast.jet.idle.cooperative.min.microseconds", "0")
                .setProperty("hazelcast.jet.idle.cooperative.max.microseconds", "0");
        config.getJetConfig().setEnabled(true).setCooperativeThreadCount(threads);
        config.getMetricsConfig().setEnabled(false);
        NetworkConfig network = config.getNetworkConfig().setPort(0);
        network.getInterfaces().setEnabled(true).addInterface(LOOPBACK);
        network.getJoin().getAutoDetectionConfig().setEnabled(false);
        network.getJoin().getMulticastConfig().setEnabled(false);
        return config;
    }

    /** Jet's ready-made sinks are not cooperative, and would take a thread of their own. */
    private static final class ResultsProcessor extends AbstractProcessor {
        private final Results results = LapFeed.current().track().results();
        private final boolean windowed = LapFeed.current().track().workload() instanceof W1;

        @Override
        protected boolean tryProcess(int ordinal, Object total) {
            results.add(((Total) total).digest(windowed));
            return true;
        }
    }
}
