package io.millrace.server.internal.jobs;

import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.server.internal.api.Obstacle;
import java.util.Optional;

/** Makes what the API says of a job that waits or has failed. */
final class Obstacles {
    private Obstacles() {}

    /** At the node that a step belongs to. A step of no node, such as the sink of dead letters, stands for itself. */
    static Obstacle at(Flow flow, String step, Obstacle.Reason reason, String cause, long sinceMs) {
        String node = CompiledFlow.nodeOf(step);
        return Obstacle.newBuilder()
                .setReason(reason)
                .setNode(node)
                .setConnection(flow.node(node)
                        .flatMap(each -> connectionOf(each.settings()))
                        .orElse(""))
                .setCause(UsageException.withoutSecrets(cause))
                .setSinceMs(sinceMs)
                .build();
    }

    /** The name of a source's or a sink's connection or, if it has none, its server's address. */
    static Optional<String> connectionOf(NodeSettings settings) {
        return settings.value(Connectors.CONNECTION)
                .or(() -> settings.value("path")
                        .filter(path -> !Connectors.isFile(path))
                        .map(path -> {
                            String root = Connectors.root(Connectors.of(path)) + "/";
                            return path.startsWith(root)
                                    ? path.substring(root.length()).split("/", 2)[0]
                                    : UsageException.withoutSecrets(path.split("\\?", 2)[0]);
                        }));
    }
}
