package io.millrace.bench.peers.flink;

import io.millrace.bench.contest.Contender;
import io.millrace.bench.contest.Track;
import io.millrace.bench.peers.LapFeed;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a job on a Flink cluster inside this JVM, with the settings that all of Flink's entries share. */
final class LocalJob {
    private static final String LOOPBACK = "127.0.0.1";

    private LocalJob() {}

    static Contender start(Track track, Consumer<StreamExecutionEnvironment> build) throws Exception {
        LapFeed feed = LapFeed.open(track);
        Configuration config = configuration(track);
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        build.accept(env);
        JobGraph graph = env.getStreamGraph().getJobGraph();
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress(LOOPBACK)
                .build());
        cluster.start();
        return feed.drive(
                cluster.submitJob(graph)
                        .thenCompose(submitted -> cluster.requestJobResult(submitted.getJobID()))
                        .thenAccept(LocalJob::check),
                cluster);
    }

    private static void check(JobResult result) {
        try {
            result.toJobExecutionResult(LocalJob.class.getClassLoader());
        } catch (JobExecutionException | IOException | ClassNotFoundException e) {
            throw new CompletionException(e);
        }
    }

    private static Configuration configuration(Track track) {
        return new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                .set(PipelineOptions.MAX_PARALLELISM, 1)
                .set(PipelineOptions.OBJECT_REUSE, true)
                // The source sends its own watermarks.
                .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ZERO)
                .set(StateBackendOptions.STATE_BACKEND, "hashmap")
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofHours(1))
                .set(CoreOptions.TMP_DIRS, track.folder().toString())
                .set(WebOptions.TMP_DIR, track.folder().toString())
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                .set(RestOptions.ADDRESS, LOOPBACK)
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(RestOptions.BIND_PORT, "0");
    }
}
