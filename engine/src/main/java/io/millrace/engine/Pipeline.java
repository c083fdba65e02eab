package io.millrace.engine;

import io.millrace.engine.internal.fluent.GraphChanges;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.BadRowSpec;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.engine.internal.job.WarmUp;
import io.millrace.engine.internal.plan.JobPlanner;
import io.millrace.engine.internal.plan.Plan;
import io.millrace.engine.internal.plan.PlanText;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.engine.tooling.PipelineGraph;
import io.millrace.row.MaskKey;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A graph of inputs, operators and sinks. Each step is checked as it is added, and one that makes no sense throws
 * {@link InvalidPipelineException}. One thread builds it. Changes after {@link #start} don't reach the job that started.
 */
public final class Pipeline {
    private final Graph graph;

    private Pipeline(String name) {
        graph = new Graph(name);
    }

    /** An empty pipeline. Its name shows in thread names and errors. */
    public static Pipeline named(String name) {
        return new Pipeline(name);
    }

    /** Adds an input that {@link Publisher}s feed. A row's time is that of its arrival. */
    public RowStream input(String name, Schema schema) {
        return addInput(name, schema, null, null);
    }

    /** Adds an input that {@link Publisher}s feed. */
    public RowStream input(String name, Schema schema, EventTime time) {
        return addInput(name, schema, time.spec(), null);
    }

    /** Adds an input that the job reads from a source. A row's time is that of its arrival. */
    public RowStream input(String name, Source source) {
        return addInput(name, source.schema(), null, source);
    }

    /** Adds an input that the job reads from a source. Several sources are read merged by event time. */
    public RowStream input(String name, Source source, EventTime time) {
        return addInput(name, source.schema(), time.spec(), source);
    }

    /**
     * Adds an input for a {@link KeyedStream#lookupJoin}, which is read to its end before {@link #start} returns and before any other input's first row.
     * A source that {@linkplain PartitionedSource#keepsTableCurrent keeps it current} is read that far, and then on for as long as other inputs are.
     */
    public RowStream table(String name, Source source) {
        Source table;
        try {
            table = source instanceof PartitionedSource partitioned ? partitioned.asTable() : source;
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        return GraphChanges.applied(new GraphStream(graph, graph.addInput(name, table.schema(), null, table, true)));
    }

    /** Sets what becomes of a row that can't be read, or that a function fails on. By default it fails the job, unless it was published to one that replies. */
    public Pipeline onBadRow(FailurePolicy policy) {
        graph.onBadRow((BadRowSpec) policy);
        return this;
    }

    /**
     * Names this version of the pipeline in its journal. The graph, its queries and the class files of its functions already tell
     * versions apart; change the label where something else that they use has changed.
     */
    public Pipeline version(String label) {
        graph.label(Objects.requireNonNull(label, "label"));
        return this;
    }

    /**
     * Lets checks take {@linkplain Publisher#check(io.millrace.row.RowWriter, CharSequence) request ids}, and keeps each first answer for so long
     * on the job's clock. Time during which the job is stopped counts too, so allow for an outage and the retries after it.
     */
    public Pipeline rememberRequests(Duration length) {
        graph.rememberRequests(length);
        return this;
    }

    /**
     * Gives the key for {@linkplain Schema.Builder#masked masked fields}, in the place of the one in {@link MaskKey#VARIABLE}. Call it before a query is added,
     * whose literals may need it.
     */
    public Pipeline maskKey(MaskKey key) {
        graph.maskKey().set(Objects.requireNonNull(key, "key"));
        return this;
    }

    /** Its steps, for tools. */
    public PipelineGraph graph() {
        return graph;
    }

    /** Describes the stages and threads that {@link #start} would use, and each step's schema. It starts nothing. */
    public String explain(JobOptions options) {
        return PlanText.of(plan(options));
    }

    /**
     * Starts a job, and returns once it takes rows; with a journal, once it has recovered. A pipeline with sources starts once; others start any number of times.
     *
     * @throws InvalidPipelineException if the pipeline or the options make no sense; no sink has been opened then
     * @throws JobFailedException if a source or a sink can't be opened, or recovery fails
     * @throws JournalException if the journal is in use or damaged, or doesn't fit the pipeline
     */
    public Job start(JobOptions options) {
        Plan plan = plan(options);
        graph.takeSources();
        return RunningJob.start(plan);
    }

    /**
     * Gets the pipeline's code through the JIT, so that a job which {@link #start}s afterwards is fast from its first row. It starts a
     * stand-in job, hands it to {@code feed} and closes it, again and again, until the JIT falls quiet or ten seconds have passed.
     *
     * <p>A stand-in has state of its own and, where the options name a journal, a temporary one. It opens no source or sink: publishers feed
     * every input, with no rate limit, and results go nowhere. The pipeline's functions do run, those of {@link RowStream#peek} and
     * {@link RowStream#mapAsync} too.
     *
     * @param options those that the real job will have
     * @param feed publishes a sample of realistic rows, best by the code that will publish the real ones. A path that the sample never takes stays cold.
     * @return false if the time ran out first, with the JIT still busy or under 200,000 rows sent; it may then be called again
     * @throws JobFailedException if a stand-in fails
     */
    public boolean warmUp(JobOptions options, Consumer<Job> feed) {
        return new WarmUp(
                        settings -> JobPlanner.plan(graph, settings),
                        options.settings(),
                        Objects.requireNonNull(feed, "feed"))
                .run();
    }

    Plan plan(JobOptions options) {
        return JobPlanner.plan(graph, options.settings());
    }

    private RowStream addInput(String name, Schema schema, @Nullable TimeSpec time, @Nullable Source source) {
        return GraphChanges.applied(new GraphStream(graph, graph.addInput(name, schema, time, source, false)));
    }
}
