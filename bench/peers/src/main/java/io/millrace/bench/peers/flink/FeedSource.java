package io.millrace.bench.peers.flink;

import io.millrace.bench.peers.LapFeed;
import io.millrace.bench.workload.Workload;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;

/** The current feed as a source, with a watermark at each whole second of event time. */
final class FeedSource<T> implements Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
    private static final long WATERMARK_EVERY_MS = 1000;

    /** Flink wants an enumerator of splits, though the one reader asks for none. */
    private final NumberSequenceSource splits = new NumberSequenceSource(0, 0);

    private final SerializableFunction<Workload, RecordFactory<T>> maker;

    FeedSource(SerializableFunction<Workload, RecordFactory<T>> maker) {
        this.maker = maker;
    }

    DataStream<T> in(StreamExecutionEnvironment env, TypeInformation<T> type) {
        return env.fromSource(this, WatermarkStrategy.noWatermarks(), "feed", type);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<T, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new Reader<>(maker.apply(LapFeed.current().track().workload()));
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context) {
        return splits.createEnumerator(context);
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
            SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> checkpoint) {
        return splits.restoreEnumerator(context, checkpoint);
    }

    @Override
    public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
        return splits.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<Collection<NumberSequenceSplit>> getEnumeratorCheckpointSerializer() {
        return splits.getEnumeratorCheckpointSerializer();
    }

    private static final class Reader<T> implements SourceReader<T, NumberSequenceSplit> {
        private final LapFeed feed = LapFeed.current();
        private final RecordFactory<T> maker;
        private long nextWatermarkMs = WATERMARK_EVERY_MS;

        Reader(RecordFactory<T> maker) {
            this.maker = maker;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<T> output) {
            return switch (feed.poll((lap, index) -> send(output, lap, index))) {
                case BUSY -> InputStatus.MORE_AVAILABLE;
                case IDLE -> InputStatus.NOTHING_AVAILABLE;
                case ENDED -> InputStatus.END_OF_INPUT;
            };
        }

        private boolean send(ReaderOutput<T> output, long lap, int index) {
            long timeMs = maker.timeMs(lap, index);
            if (timeMs >= nextWatermarkMs) {
                output.emitWatermark(new Watermark(nextWatermarkMs - 1));
                nextWatermarkMs += WATERMARK_EVERY_MS;
            }
            output.collect(maker.make(lap, index), timeMs);
            return true;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return CompletableFuture.allOf(feed.more());
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpointId) {
            return List.of();
        }

        @Override
        public void start() {}

        @Override
        public void addSplits(List<NumberSequenceSplit> splits) {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }
}
