package io.millrace.bench.peers.flink;

import io.millrace.bench.peers.LapFeed;
import io.millrace.bench.workload.Nexmark;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** The SQL connector {@code feed}, which reads the current feed and writes its results. Rows pass with no conversion. */
public final class FeedConnector implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private static final String NAME = "feed";

    @Override
    public String factoryIdentifier() {
        return NAME;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new EventsTable();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new ResultsTable();
    }

    private static Nexmark.Question question() {
        return ((Nexmark) LapFeed.current().track().workload()).question();
    }

    private static final class EventsTable implements ScanTableSource, SupportsSourceWatermark {
        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return SourceProvider.of(new FeedSource<RowData>(
                    question() == Nexmark.Question.Q8 ? NexmarkRows::arrivals : NexmarkRows::bids));
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public void applySourceWatermark() {}

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }

    private static final class ResultsTable implements DynamicTableSink {
        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return SinkV2Provider.of(
                    new ResultsSink<>(FlinkNexmarkSql.query(question()).digest()));
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.insertOnly();
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }
}
