package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.remote.ControlFlags;
import io.millrace.cli.internal.run.PipeSession;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.NamedServers;
import io.millrace.pipelines.internal.endpoint.SinkFactory;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.pipe.PipeSyntax;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Carries statements out, one after another. One thread owns it, and an interrupt of that thread ends the statement at hand. */
final class Shell {
    private final PipeSession session;
    private final ShellFailures failures;
    private final ShellJobs tasks;
    private final ShellCommands commands;

    /** What the command's options say. */
    record Options(NamedServers servers, List<Path> geoIp, ControlFlags server, boolean showsStacks) {}

    Shell(Terminal terminal, Options options, Supplier<List<String>> history) {
        session = new PipeSession(terminal, options.servers(), options.geoIp());
        failures = new ShellFailures(terminal, options.showsStacks());
        tasks = new ShellJobs(terminal, options, failures);
        commands = new ShellCommands(terminal, session, tasks, options.server(), history);
    }

    PipeSession session() {
        return session;
    }

    ShellJobs tasks() {
        return tasks;
    }

    /** The exit code of the worst failure so far. */
    int exitCode() {
        return failures.exitCode();
    }

    boolean isOver() {
        return commands.exited() || tasks.isClosed() || failures.readerLeft();
    }

    /** Waits for the jobs in the background, unless their rows could go nowhere. */
    void awaitJobs() throws InterruptedException {
        if (!failures.readerLeft()) {
            tasks.awaitAll();
        }
    }

    /** A statement that fails is reported, and the next one runs. */
    void run(String text) throws InterruptedException {
        int lines = 0;
        int counted = 0;
        for (Statement statement : Statements.split(text)) {
            if (isOver()) {
                return;
            }
            lines += (int) text.substring(counted, statement.start())
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
            counted = statement.start();
            try {
                // With the line breaks, a message has the line's number in the whole text.
                run("\n".repeat(lines) + statement.text(), statement);
            } catch (IOException | RuntimeException e) {
                if (!Thread.currentThread().isInterrupted()) {
                    failures.tell(e);
                }
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }

    private void run(String document, Statement statement) throws IOException, InterruptedException {
        boolean inBackground = statement.ending() == Statement.Ending.BACKGROUND;
        if (statement.isSql()) {
            start(document, session.flowOfSql(document), inBackground);
            return;
        }
        for (PipeSyntax.Pipe pipe : PipeSession.parse(document)) {
            if (!session.let(pipe) && !commands.run(pipe)) {
                start(document, session.flowOf(pipe), inBackground);
            }
        }
    }

    private void start(String document, Flow flow, boolean inBackground) throws InterruptedException {
        refuseStandardInput(flow);
        boolean isEndless = flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .anyMatch(source -> source.settings().can(Ability.LIVE));
        boolean shows =
                flow.nodesOf(FlowNode.Kind.SINK).stream().anyMatch(sink -> SinkFactory.hasNoTarget(sink.settings()));
        if (inBackground || (isEndless && !shows)) {
            tasks.runInBackground(document, flow);
        } else {
            tasks.runInForeground(flow);
        }
    }

    static void refuseStandardInput(Flow flow) {
        if (flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .anyMatch(source ->
                        source.settings().is("path", "-") || source.settings().is("path", "/dev/stdin"))) {
            throw new UsageException(
                    "standard input holds the shell's statements, and no rows: name a file or a topic, as in cat trades.csv | head");
        }
    }
}
