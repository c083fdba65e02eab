package io.millrace.engine.internal.cut;

import io.millrace.engine.Verdict;
import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.KeyedPort;
import io.millrace.engine.internal.flow.Onward;
import io.millrace.engine.internal.flow.StateQuery;
import io.millrace.engine.internal.flow.Trace;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.metrics.Latency;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.row.internal.FlatRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The earlier stage's side of a cut. That stage's thread owns it, once the later stage has been built. */
public final class Cut implements Onward {
    final Link script;
    final List<Router> routers = new ArrayList<>();

    /** By their channels. */
    final List<Port> ports = new ArrayList<>();

    final List<OperatorNode> keyedSteps = new ArrayList<>();

    private final Trace trace;
    private final Link[] toLanes;
    private long sentSequence;
    private long sentRowSequence;
    private int sentOrigin;
    private long sentPosition;
    private int sentRevision;

    record Port(Node reader, int index) {}

    /** {@code trace} is the earlier stage's. */
    public Cut(Plan.Stage later, Trace trace, Holding holding, int maxRowBytes) {
        this.trace = trace;
        this.script = new Link(Objects.requireNonNull(later.thread()).newRing());
        later.lanes().forEach(lanes -> routers.add(new Router(this, routers.size(), lanes, holding, maxRowBytes)));
        this.toLanes =
                routers.stream().flatMap(router -> Arrays.stream(router.links)).toArray(Link[]::new);
    }

    @Override
    public Operator port(Node reader, int index) {
        return routerOf(reader).map(router -> router.port(index)).orElseGet(() -> {
            ports.add(new Port(reader, index));
            return new Forward(ports.size() - 1);
        });
    }

    @Override
    public KeyedPort keyed(OperatorNode node) {
        return routerOf(node).map(KeyedPort.class::cast).orElseGet(() -> {
            keyedSteps.add(node);
            return new Forward(keyedSteps.size() - 1);
        });
    }

    @Override
    public void mark(Verdict verdict) {
        begin().add(Events.MARK, 0, verdict == Verdict.BAD ? 1 : 0);
        flushIfFull(script);
    }

    @Override
    public void checkpoint() {
        for (Link lane : toLanes) {
            lane.add(Events.CHECKPOINT, 0, 0);
        }
        script.add(Events.CHECKPOINT, 0, 0);
        flush();
    }

    /**
     * The lanes go first, and the script last. So all that the later stage can be waiting for is with a lane already, and waiting
     * here for room can't close a circle.
     */
    public void flush() {
        for (Link lane : toLanes) {
            lane.flush();
        }
        script.flush();
    }

    public void close() {
        Arrays.stream(toLanes).forEach(Link::close);
        script.close();
    }

    int timing() {
        return Events.timing(trace);
    }

    /** The script, once it says which entry is at hand. */
    Link begin() {
        int origin = Events.origin(trace);
        if (trace.sequence() != sentSequence || origin != sentOrigin || trace.rowSequence() != sentRowSequence) {
            sentRowSequence = trace.rowSequence();
            sentSequence = trace.sequence();
            sentOrigin = origin;
            script.add(Events.BEGIN, origin, sentSequence);
            if (sentRowSequence != sentSequence) {
                script.add(Events.HELD, 0, sentRowSequence);
            }
            if (trace.position() != sentPosition) {
                sentPosition = trace.position();
                script.add(Events.POSITION, 0, sentPosition);
            }
            if (trace.stampNs() != Latency.NO_STAMP) {
                script.add(Events.STAMP, 0, trace.stampNs());
            }
        }
        if (trace.revision() != sentRevision) {
            sentRevision = trace.revision();
            script.add(Events.REVISION, 0, sentRevision);
        }
        return script;
    }

    /** Call it only once an event is both in its lanes and in the script. */
    void flushIfFull(Link written) {
        if (written.isBatchFull() || script.isBatchFull()) {
            flush();
        }
    }

    private Optional<Router> routerOf(Node head) {
        return routers.stream().filter(router -> router.lanes.head() == head).findFirst();
    }

    private final class Forward implements Operator, KeyedPort {
        private final int channel;

        Forward(int channel) {
            this.channel = channel;
        }

        @Override
        public void onRow(FlatRow row, long timeNs) {
            begin().addRow(Events.ROW, channel, row, timeNs);
            flushIfFull(script);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            begin().addWatermark(Events.WATERMARK, channel, watermarkNs, silenceNs);
            flushIfFull(script);
        }

        @Override
        public void onClock(long nowNs) {
            begin().add(Events.CLOCK, channel, nowNs);
            flushIfFull(script);
        }

        @Override
        public void inspect(StateQuery query) {
            script.addWith(Events.INSPECT, channel, query);
        }
    }
}
