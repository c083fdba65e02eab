package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.options.ClusterFlags;
import io.millrace.cli.internal.options.GeoIpFlags;
import io.millrace.cli.internal.remote.ControlFlags;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.pipe.PipeParser;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jline.terminal.TerminalBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code millrace shell}. */
@Command(name = "shell", description = "Run pipes and SQL at a prompt, or a script of them from standard input.")
public final class ShellCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final ClusterFlags clusters = new ClusterFlags();

    @Mixin
    private final GeoIpFlags geoIp = new GeoIpFlags();

    @Mixin
    private final ControlFlags server = new ControlFlags();

    private final BooleanSupplier showsStacks;

    /** The supplier is asked once the arguments have been read. */
    public ShellCommand(Terminal terminal, BooleanSupplier showsStacks) {
        this.terminal = terminal;
        this.showsStacks = showsStacks;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Shell.Options options =
                new Shell.Options(clusters.servers(), geoIp.paths(), server, showsStacks.getAsBoolean());
        if (!terminal.inIsTerminal()) {
            String script = script();
            Shell shell = new Shell(terminal, options, List::of);
            try (JobStopper stopper = new JobStopper(shell.tasks())) {
                shell.run(script);
                shell.awaitJobs();
            }
            return shell.exitCode();
        }
        try (org.jline.terminal.Terminal screen = TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .encoding(StandardCharsets.UTF_8)
                .graphemeCluster(false)
                .build()) {
            Prompt prompt = new Prompt(screen, terminal, options);
            try (JobStopper stopper = new JobStopper(prompt.shell().tasks())) {
                prompt.run();
            }
        }
        return ExitCodes.SUCCESS;
    }

    /** All of it, since only a later line shows whether a statement has ended. */
    private String script() throws IOException {
        // FileInputStream's own readNBytes seeks, which fails on a pipe.
        byte[] bytes = new BufferedInputStream(terminal.in()).readNBytes(PipeParser.MAX_CHARS + 1);
        if (bytes.length > PipeParser.MAX_CHARS) {
            throw new UsageException("the script is over " + PipeParser.MAX_CHARS
                    + " bytes: split it. To read rows from standard input, use 'millrace run'");
        }
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new UsageException("the script is not UTF-8 text: save it as that");
        }
    }

    /** Stops the jobs cleanly when it is closed, or when a signal ends the process before that. */
    private static final class JobStopper implements AutoCloseable {
        private final ShellJobs tasks;

        JobStopper(ShellJobs tasks) {
            this.tasks = tasks;
            Runtime.getRuntime().addShutdownHook(new Thread(this::close, "millrace-signal"));
        }

        @Override
        public void close() {
            try {
                tasks.close();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
