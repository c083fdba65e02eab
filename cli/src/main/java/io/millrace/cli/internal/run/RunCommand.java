package io.millrace.cli.internal.run;

import io.millrace.cli.internal.options.JournalFlags;
import io.millrace.cli.internal.terminal.CommandWording;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.InputMetrics;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.StepMetrics;
import io.millrace.pipelines.internal.flow.CompiledFlow;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code millrace run}. */
@Command(name = "run", description = "Run SQL, pipes or a pipeline file over files, standard input or Kafka topics.")
public final class RunCommand extends QueryCommand {
    @Mixin
    private final JournalFlags journal = new JournalFlags();

    public RunCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {

        JobOptions options = journal.addTo(jobOptions(), input::jobId);
        RunScript script = script(options, false);
        for (Optional<CompiledFlow> next = script.next(); next.isPresent(); next = script.next()) {
            Flow flow = next.get().flow();
            boolean readsStream =
                    flow.nodesOf(FlowNode.Kind.SOURCE).stream().anyMatch(source -> isStream(source.settings()));
            if (!run(
                    next.get().pipeline(), options, readsStream, flow.settings().has("late"))) {
                break;
            }
        }
        return ExitCodes.SUCCESS;
    }

    /** Whether a source can be read only once, as standard input and a named pipe can. */
    private boolean isStream(NodeSettings source) {
        String path = source.value("path").orElse("");
        if (!source.isFile()) {
            return false;
        }
        Path file = Path.of(servers.places().resolve(path));
        return path.equals("-") || (Files.exists(file) && !Files.isRegularFile(file));
    }

    /** Returns false if a signal stopped it. */
    private boolean run(Pipeline pipeline, JobOptions options, boolean readsStream, boolean keepsLateRows)
            throws IOException, InterruptedException {
        long resumedAfter = journal.lastSequence();
        Job job = pipeline.start(options);
        if (resumedAfter > 0) {
            terminal.say("millrace: going on after sequence " + resumedAfter + "; the counts take in the earlier runs"
                    + (readsStream ? ". A stream can't be read again, so what it gives now is taken to follow" : ""));
        }
        CompletableFuture<Boolean> reported = new CompletableFuture<>();
        AtomicBoolean signalled = new AtomicBoolean();
        Thread onSignal = new Thread(
                () -> {
                    if (!reported.isDone()) {
                        signalled.set(true);
                        stop(job);
                        reported.join();
                    }
                },
                "millrace-signal");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            job.awaitEnd();
        } catch (JobFailedException e) {
            if (!ExitCodes.readerLeft(e)) {
                throw e;
            }
        } finally {
            JobMetrics metrics = job.metrics();
            if (!keepsLateRows && metrics.inputs().stream().anyMatch(counts -> counts.late() > 0)) {
                terminal.warn(
                        "rows that came too far behind later ones are in no result: sort the input by time, allow for its disorder with MAXOUTOFORDERNESS, or keep them with --late FILE");
            }
            warningsOfEarlyRows(metrics).forEach(terminal::warn);
            if (resumedAfter > 0
                    && !signalled.get()
                    && job.failure().isEmpty()
                    && job.acceptedSequence() == resumedAfter) {
                terminal.say(
                        "millrace: the input had ended, so this run read nothing new; 'millrace replay DIR --query SQL' runs a query over the recorded input");
            }
            terminal.say(summary(metrics));
            if (signalled.get() && journal.folder().isPresent() && job.failure().isEmpty()) {
                terminal.say("millrace: stopped after sequence " + job.acceptedSequence()
                        + "; the same command goes on from there");
            }
            journal.folder().ifPresent(folder -> tellOfSlots(metrics, folder));
            reported.complete(true);
        }
        return !signalled.get();
    }

    private void tellOfSlots(JobMetrics metrics, Path folder) {
        metrics.inputs().stream()
                .filter(input -> input.retainedBytes().isPresent())
                .forEach(input ->
                        terminal.say("millrace: the database keeps all its WAL from now on for '" + input.name()
                                + "', which can fill its disk. Unless this job runs again soon, drop its slot: millrace release "
                                + folder + " ADDRESS"));
    }

    public static List<String> warningsOfEarlyRows(JobMetrics metrics) {
        return metrics.inputs().stream()
                .flatMap(input -> input.firstEarly().stream()
                        .map(first -> input.early() + (input.early() == 1 ? " row of '" : " rows of '") + input.name()
                                + "' came early, dated well ahead of the others, and moved no watermark. The first is "
                                + first + ": check the clock that stamped it"))
                .toList();
    }

    /** Ctrl-C closes the outputs whole. Open windows fire, or with a journal are kept for the next run. */
    private void stop(Job job) {
        try {
            job.close();
        } catch (JobFailedException e) {
            terminal.warn("the job did not stop cleanly: " + e.diagnostic().text(CommandWording.INSTANCE));
        }
    }

    public static String summary(JobMetrics metrics) {
        List<InputMetrics> inputs = metrics.inputs();
        // The command sheds only the rows that it had read ahead of a failure or a LIMIT.
        long unprocessed = inputs.stream().mapToLong(InputMetrics::shed).sum();
        long read = inputs.stream().mapToLong(InputMetrics::read).sum() - unprocessed;
        long unwritten = metrics.steps().stream().mapToLong(StepMetrics::shed).sum() - unprocessed;
        long early = inputs.stream().mapToLong(InputMetrics::early).sum();
        return read + (read == 1 ? " row in, " : " rows in, ") + metrics.rowsOut() + " out, "
                + inputs.stream().mapToLong(InputMetrics::late).sum() + " late, "
                + inputs.stream().mapToLong(InputMetrics::bad).sum() + " bad"
                + (early == 0 ? "" : ", " + early + " early")
                + (metrics.badResults() == 0 ? "" : ", " + metrics.badResults() + " bad window results")
                + (unprocessed == 0 ? "" : "; " + unprocessed + " more read and not processed")
                + (unwritten <= 0 ? "" : "; " + unwritten + " not written")
                + (metrics.rules().isEmpty()
                        ? ""
                        : metrics.rules().stream()
                                .map(rule -> rule.name() + " " + rule.hits())
                                .collect(Collectors.joining(", ", "\nrule hits: ", "")));
    }
}
