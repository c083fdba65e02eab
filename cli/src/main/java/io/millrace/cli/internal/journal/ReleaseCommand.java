package io.millrace.cli.internal.journal;

import io.millrace.cli.internal.options.ClusterFlags;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.NodeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code millrace release}. */
@Command(name = "release", description = "Drop the replication slots of a journal whose job will not run again.")
public final class ReleaseCommand implements Callable<Integer> {

    private final Terminal terminal;

    @Parameters(index = "0", paramLabel = "DIR", description = "The journal's folder.")
    private Path folder = Path.of("");

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "ADDRESS",
            description = "The captured tables, as the job names them.")
    private List<String> addresses = new ArrayList<>();

    @Mixin
    private final ClusterFlags servers = new ClusterFlags();

    public ReleaseCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        Set<String> readers = JournalReader.of(folder).allReaders();
        PathResolver places = new PathResolver(Path.of(""), servers.servers());
        for (String address : addresses) {
            if (!Connectors.isServer(address)) {
                throw new UsageException(
                        address + " is a file, for which no server keeps anything: give a captured table's address");
            }
            List<String> dropped = places.release(NodeSettings.NONE.with("path", address), readers);
            terminal.print(
                    dropped.isEmpty()
                            ? "the server of " + UsageException.withoutSecrets(address)
                                    + " keeps nothing for this journal"
                            : "dropped " + String.join(" and ", dropped));
        }
        return ExitCodes.SUCCESS;
    }
}
