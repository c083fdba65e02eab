package io.millrace.engine.internal.cut;

import io.millrace.engine.internal.flow.Holding;
import io.millrace.engine.internal.flow.KeyedPort;
import io.millrace.engine.internal.flow.StateQuery;
import io.millrace.engine.internal.graph.Work;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.key.Keying;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.agrona.collections.MutableLong;

/** Shares one step's rows out among its lanes: by key, or in turn. Every lane of a keyed step gets every watermark. */
final class Router implements KeyedPort {
    final Plan.Lanes lanes;
    final Link[] links;

    private final Cut cut;
    private final int channel;
    private final List<Keying> keyings;
    private final int maxRowBytes;
    private final MutableLong rowNumber = new MutableLong();
    private final int[] sentTimings;

    Router(Cut cut, int channel, Plan.Lanes lanes, Holding holding, int maxRowBytes) {
        this.cut = cut;
        this.channel = channel;
        this.lanes = lanes;
        this.maxRowBytes = maxRowBytes;
        this.keyings =
                lanes.head().work() instanceof Work.Keyed keyed ? keyed.spec().keyings() : List.of();
        this.links = lanes.threads().stream()
                .map(thread -> new Link(thread.newRing()))
                .toArray(Link[]::new);
        this.sentTimings = new int[links.length];
        if (!keyings.isEmpty()) {
            holding.holdRowNumber(lanes.head(), rowNumber);
        }
    }

    Operator port(int index) {
        return keyings.isEmpty()
                ? new InTurn()
                : new ByKey(index, keyings.get(index).partitioner(links.length, maxRowBytes));
    }

    @Override
    public void onClock(long nowNs) {
        for (Link lane : links) {
            lane.add(Events.CLOCK, 0, nowNs);
        }
        sentToAll();
    }

    @Override
    public void inspect(StateQuery query) {
        Keying direct = new Keying(keyings.get(0).schema(), keyings.get(0).keys());
        int lane = direct.partitioner(links.length, maxRowBytes).applyAsInt(Objects.requireNonNull(query.keyRow()));
        links[lane].addWith(Events.INSPECT, 0, query);
    }

    private void send(int lane, int port, FlatRow row, long timeNs) {
        links[lane].addRow(Events.ROW, port, row, timeNs);
        cut.begin().add(Events.ONE_LANE, channel, lane);
        cut.flushIfFull(links[lane]);
    }

    private void sentToAll() {
        cut.begin().add(Events.ALL_LANES, channel, 0);
        cut.flushIfFull(links[0]);
    }

    private final class InTurn implements Operator {
        private int lane;

        @Override
        public void onRow(FlatRow row, long timeNs) {
            send(lane, 0, row, timeNs);
            lane = lane + 1 == links.length ? 0 : lane + 1;
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            cut.begin().addWatermark(Events.BYPASS, channel, watermarkNs, silenceNs);
            cut.flushIfFull(cut.script);
        }
    }

    private final class ByKey implements Operator {
        private final int port;
        private final ToIntFunction<FlatRow> partitioner;

        ByKey(int port, ToIntFunction<FlatRow> partitioner) {
            this.port = port;
            this.partitioner = partitioner;
        }

        @Override
        public void onRow(FlatRow row, long timeNs) {
            int lane = partitioner.applyAsInt(row);
            links[lane].add(Events.NUMBER, 0, rowNumber.incrementAndGet());
            int timing = cut.timing();
            if (timing != sentTimings[lane]) {
                sentTimings[lane] = timing;
                links[lane].add(Events.TIMING, timing, 0);
            }
            send(lane, port, row, timeNs);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            for (Link lane : links) {
                lane.addWatermark(Events.WATERMARK, port, watermarkNs, silenceNs);
            }
            sentToAll();
        }
    }
}
