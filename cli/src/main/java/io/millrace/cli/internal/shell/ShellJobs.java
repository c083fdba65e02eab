package io.millrace.cli.internal.shell;

import io.millrace.cli.internal.run.PipeSession;
import io.millrace.cli.internal.run.RunCommand;
import io.millrace.cli.internal.shell.ShellJob.State;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.cli.internal.terminal.TextTable;
import io.millrace.engine.InputMetrics;
import io.millrace.engine.JobMetrics;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToLongFunction;

/** Runs a shell's jobs, in the foreground or under a number in the background, and tells how each ended. Any thread may stop them. */
final class ShellJobs {
    /** Long enough for a mistake to show before the next prompt. A topic with no message yet takes longer. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private static final int MAX_LISTED_ENDS = 100;

    private final Terminal terminal;
    private final Shell.Options options;
    private final ShellFailures failures;
    private final Map<Integer, Listed> background = new ConcurrentSkipListMap<>();
    private final Set<ShellJob> live = ConcurrentHashMap.newKeySet();
    private int lastId;
    private volatile boolean isClosed;

    private record Listed(ShellJob task, String statement) {}

    ShellJobs(Terminal terminal, Shell.Options options, ShellFailures failures) {
        this.terminal = terminal;
        this.options = options;
        this.failures = failures;
    }

    /** An interrupt stops the job. */
    void runInForeground(Flow flow) throws InterruptedException {
        ShellJob task = start(flow, "");
        try {
            task.awaitEnd();
        } catch (InterruptedException e) {
            task.stop();
            throw e;
        }
    }

    void runInBackground(String document, Flow flow) throws InterruptedException {
        int id = ++lastId;
        String statement = UsageException.withoutSecrets(document.strip().replaceAll("\\s+", " "));
        terminal.say("[" + id + "] " + statement);
        ShellJob task = start(flow, "[" + id + "] ");
        background.put(id, new Listed(task, statement));
        List<Integer> ended = background.entrySet().stream()
                .filter(entry -> entry.getValue().task.hasEnded())
                .map(Map.Entry::getKey)
                .toList();
        ended.subList(0, Math.max(0, ended.size() - MAX_LISTED_ENDS)).forEach(background::remove);
        task.awaitStart(START_PATIENCE);
    }

    void kill(String id) throws InterruptedException {
        Listed listed = id.matches("%?\\d{1,9}") ? background.get(Integer.valueOf(id.replace("%", ""))) : null;
        if (listed == null) {
            throw new UsageException("the shell has no job '" + id
                    + "': give an id that ps lists. A server's job stops by 'millrace stop NAME'");
        }
        listed.task.stop();
    }

    void awaitAll() throws InterruptedException {
        for (ShellJob task : live) {
            task.awaitEnd();
        }
    }

    /** Stops every job, for good. */
    void close() throws InterruptedException {
        synchronized (this) {
            isClosed = true;
        }
        for (ShellJob task : live) {
            task.stop();
        }
    }

    boolean isClosed() {
        return isClosed;
    }

    String table() {
        List<List<String>> rows = new ArrayList<>();
        background.forEach((id, listed) -> {
            State state = listed.task.state();
            Optional<JobMetrics> metrics = listed.task.metrics();
            rows.add(List.of(
                    id.toString(),
                    word(state),
                    sum(metrics, input -> input.read() - input.shed()),
                    metrics.map(JobMetrics::rowsOut).orElse(0L).toString(),
                    sum(metrics, InputMetrics::late),
                    sum(metrics, InputMetrics::bad),
                    sum(metrics, InputMetrics::early),
                    listed.statement));
        });
        return new TextTable(
                        List.of("id", "state", "in", "out", "late", "bad", "early", "statement"),
                        column -> column != 1 && column != 7)
                .lines(rows);
    }

    private synchronized ShellJob start(Flow flow, String label) throws InterruptedException {
        if (isClosed) {
            throw new InterruptedException();
        }
        // The flow's paths are resolved already, so this session needs neither the working folder nor the variables.
        PipeSession own = new PipeSession(
                terminal.writingTo(new WholeLines(terminal.out()), terminal.err()), options.servers(), options.geoIp());
        ShellJob task = new ShellJob(own, flow, ended -> {
            report(ended, flow, label);
            live.remove(ended);
        });
        live.add(task);
        task.start();
        return task;
    }

    private void report(ShellJob task, Flow flow, String label) {
        Optional<JobMetrics> metrics = task.metrics();
        if (!sum(metrics, InputMetrics::late).equals("0")) {
            terminal.warn(
                    label
                            + "rows that came too far behind later ones are in no result: sort the input by time, or allow for its disorder with MAXOUTOFORDERNESS");
        }
        metrics.map(RunCommand::warningsOfEarlyRows)
                .ifPresent(warnings -> warnings.forEach(warning -> terminal.warn(label + warning)));
        if (!label.isEmpty()) {
            terminal.say(label
                    + word(task.state())
                    + metrics.map(counts -> ": " + RunCommand.summary(counts)).orElse(""));
        } else if (flow.nodesOf(FlowNode.Kind.SOURCE).stream()
                .anyMatch(source -> !source.settings().flag("echo"))) {
            metrics.map(RunCommand::summary).ifPresent(terminal::say);
        }
        task.failure().ifPresent(failures::tell);
    }

    private static String word(State state) {
        return state.name().toLowerCase(Locale.ROOT);
    }

    private static String sum(Optional<JobMetrics> metrics, ToLongFunction<InputMetrics> count) {
        return String.valueOf(metrics.stream()
                .flatMap(all -> all.inputs().stream())
                .mapToLong(count)
                .sum());
    }
}
