package io.millrace.engine.internal.exchange;

import io.millrace.engine.internal.context.KeyedPort;
import io.millrace.engine.internal.context.StageState;
import io.millrace.engine.internal.context.StateQuery;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.row.internal.FlatRow;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.agrona.collections.MutableLong;

/** Shares one step's rows out among its workers: by key, or round robin. Every worker of a keyed step gets every watermark. */
final class Partitioner implements KeyedPort {
    final Plan.WorkerGroup workers;
    final ExchangeChannel[] links;

    private final StageExchange exchange;
    private final int channel;
    private final List<KeySelector> keyings;
    private final int maxRowBytes;
    private final MutableLong rowNumber = new MutableLong();
    private final int[] sentTimings;

    Partitioner(StageExchange exchange, int channel, Plan.WorkerGroup workers, StageState stageState, int maxRowBytes) {
        this.exchange = exchange;
        this.channel = channel;
        this.workers = workers;
        this.maxRowBytes = maxRowBytes;
        this.keyings = workers.head().work() instanceof StepWork.Keyed keyed
                ? keyed.spec().keyings()
                : List.of();
        this.links = workers.threads().stream()
                .map(thread -> new ExchangeChannel(thread.newRing()))
                .toArray(ExchangeChannel[]::new);
        this.sentTimings = new int[links.length];
        if (!keyings.isEmpty()) {
            stageState.holdRowNumber(workers.head(), rowNumber);
        }
    }

    Operator port(int index) {
        return keyings.isEmpty()
                ? new RoundRobin()
                : new ByKey(index, keyings.get(index).partitioner(links.length, maxRowBytes));
    }

    @Override
    public void onClock(long nowNs) {
        for (ExchangeChannel worker : links) {
            worker.add(ExchangeEvents.CLOCK, 0, nowNs);
        }
        sentToAll();
    }

    @Override
    public void clearTable() {
        for (ExchangeChannel worker : links) {
            worker.add(ExchangeEvents.CLEAR_TABLE, 0, 0);
        }
        sentToAll();
    }

    @Override
    public void inspect(StateQuery query) {
        KeySelector direct =
                new KeySelector(keyings.get(0).schema(), keyings.get(0).keys());
        int worker = direct.partitioner(links.length, maxRowBytes).applyAsInt(Objects.requireNonNull(query.keyRow()));
        links[worker].addWith(ExchangeEvents.INSPECT, 0, query);
    }

    private void send(int worker, int port, FlatRow row, long timeNs) {
        links[worker].addRow(ExchangeEvents.ROW, port, row, timeNs);
        exchange.begin().add(ExchangeEvents.ONE_WORKER, channel, worker);
        exchange.flushIfFull(links[worker]);
    }

    private void sentToAll() {
        exchange.begin().add(ExchangeEvents.ALL_WORKERS, channel, 0);
        exchange.flushIfFull(links[0]);
    }

    private final class RoundRobin implements Operator {
        private int worker;

        @Override
        public void onRow(FlatRow row, long timeNs) {
            send(worker, 0, row, timeNs);
            worker = worker + 1 == links.length ? 0 : worker + 1;
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            exchange.begin().addWatermark(ExchangeEvents.BYPASS, channel, watermarkNs, silenceNs);
            exchange.flushIfFull(exchange.script);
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
            int worker = partitioner.applyAsInt(row);
            links[worker].add(ExchangeEvents.NUMBER, 0, rowNumber.incrementAndGet());
            int timing = exchange.timing();
            if (timing != sentTimings[worker]) {
                sentTimings[worker] = timing;
                links[worker].add(ExchangeEvents.TIMING, timing, 0);
            }
            send(worker, port, row, timeNs);
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            for (ExchangeChannel worker : links) {
                worker.addWatermark(ExchangeEvents.WATERMARK, port, watermarkNs, silenceNs);
            }
            sentToAll();
        }
    }
}
