package io.millrace.query;

import io.millrace.engine.Adapter;
import io.millrace.engine.FailurePolicy;
import io.millrace.engine.Job;
import io.millrace.engine.JobFailedException;
import io.millrace.engine.JobMetrics;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JobState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.job.RunningJob;
import io.millrace.query.internal.embed.ObjectInput;
import io.millrace.query.internal.embed.ObjectValues;
import io.millrace.query.internal.plan.ScriptPlanner;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Query} that runs by itself, on the threads that emit its rows. It is thread-safe, under a lock. Unlike rows,
 * its objects make garbage.
 *
 * <pre>{@code
 * try (QueryRun run = Query.parse("SELECT device.id, temp FROM stream WHERE temp > 30").start()) {
 *     run.addSink(System.out::println);
 *     run.emit(Map.of("device", Map.of("id", "a"), "temp", 31.5));
 * }
 * }</pre>
 *
 * <p>A row is a Map with String keys, a record, or the text of a JSON object. Its values may nest Maps, records, lists and arrays. A
 * result is a Map of values as {@link Row#value} has them, with JSON as Maps, Lists, Strings, Longs, Doubles and Booleans.
 *
 * <p>The job starts with the first row of a stream or, for a join by time, once each stream has had one. An input with
 * no schema takes its types from its first row. If it has had none by then, the fields that the query names are JSON.
 * Results that the clock triggers are delivered on the run's own thread.
 */
public final class QueryRun implements AutoCloseable {
    private static final long POLL_NS = 5_000_000;
    private static final int MAX_HELD_ROWS = 100_000;
    private static final System.Logger LOG = System.getLogger(QueryRun.class.getName());

    private final Query query;
    private final Inputs given;
    private final Map<String, ObjectInput> inputs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Consumer<? super Map<String, @Nullable Object>>> sinks = new CopyOnWriteArrayList<>();
    private final List<Sink> rowSinks = new ArrayList<>();
    private final List<Map.Entry<ObjectInput, Row>> held = new ArrayList<>();
    private final String firstInput;
    private final Object lock = new Object();

    private FailurePolicy policy = FailurePolicy.fail();
    private @Nullable Job job;
    private @Nullable Thread clock;
    private @Nullable List<Map<String, @Nullable Object>> collected;
    private volatile boolean closed;

    QueryRun(Query query, Inputs given) {
        this.query = query;
        this.given = given;
        this.firstInput = query.inputNames().get(0);
        given.checkNames(query.inputNames());
        given.checkAlone();
        for (InputDeclaration input : query.reads()) {
            Stream<List<String>> time = given.isTable(input) ? Stream.of() : input.timePath().stream();
            List<String> named = Stream.concat(input.paths().stream(), time)
                    .map(path -> path.get(0))
                    .distinct()
                    .toList();
            inputs.put(
                    input.name(),
                    new ObjectInput(
                            input.name(),
                            given.schemaOf(input).orElse(null),
                            named,
                            input.zone(),
                            given.isTable(input)));
        }
        if (inputs.values().stream().allMatch(ObjectInput::isDeclared)) {
            query.addTo(Pipeline.named("check"), given);
        }
    }

    /** Hands each further result to a consumer, in order. An exception from it fails the run. */
    public QueryRun addSink(Consumer<? super Map<String, @Nullable Object>> sink) {
        sinks.add(Objects.requireNonNull(sink, "sink"));
        return this;
    }

    /** Sends the results as rows to a sink, such as an {@link Adapter}'s of records. Call it before the first row. */
    public QueryRun to(Sink sink) {
        return beforeStart("a sink of rows", () -> rowSinks.add(Objects.requireNonNull(sink, "sink")));
    }

    /** Sets what becomes of a row that a function fails on. By default it fails the run. Call it before the first row. */
    public QueryRun onBadRow(FailurePolicy badRows) {
        return beforeStart("the failure policy", () -> policy = badRows);
    }

    /**
     * Gives a row to the input of the first FROM. Its results have reached the sinks when this returns.
     *
     * @return false, and takes no row, once the query has ended at its LIMIT
     * @throws BadRowException if a value doesn't fit its field; the run goes on without the row
     * @throws QueryException if the query doesn't fit the types of a first row
     * @throws JobFailedException if the run has failed
     */
    public boolean emit(Object row) {
        return emit(firstInput, row);
    }

    /** Like {@link #emit(Object)}, for a named input. A table's row replaces the one with the same key. */
    public boolean emit(String input, Object row) {
        return publish(input, row, null);
    }

    /** Emits a row, and also returns its results: none if it was filtered out, and those of any windows that it made fire. */
    public List<Map<String, @Nullable Object>> emitSync(Object row) {
        return emitSync(firstInput, row);
    }

    /** Like {@link #emitSync(Object)}, for a named input. */
    public List<Map<String, @Nullable Object>> emitSync(String input, Object row) {
        List<Map<String, @Nullable Object>> results = new ArrayList<>();
        publish(input, row, results);
        return results;
    }

    /** The job's counters; empty until it has started. */
    public Optional<JobMetrics> metrics() {
        synchronized (lock) {
            return Optional.ofNullable(job).map(Job::metrics);
        }
    }

    /** How many values were dropped because their input's schema has no such field. */
    public long valuesLeftOut() {
        synchronized (lock) {
            return inputs.values().stream()
                    .mapToLong(ObjectInput::valuesLeftOut)
                    .sum();
        }
    }

    /** Ends the inputs, which fires every open window. See {@link Job#close}. */
    @Override
    public void close() {
        refuseCallback();
        synchronized (lock) {
            boolean owesRows =
                    !closed && held.stream().anyMatch(entry -> !entry.getKey().isTable());
            closed = true;
            if (job == null && owesRows) {
                start();
            }
            LockSupport.unpark(clock);
            if (job != null) {
                job.close();
            }
        }
    }

    private QueryRun beforeStart(String what, Runnable change) {
        synchronized (lock) {
            if (job != null) {
                throw new IllegalStateException("the query is running already: give " + what + " before the first row");
            }
            change.run();
            return this;
        }
    }

    private boolean publish(String name, Object row, @Nullable List<Map<String, @Nullable Object>> results) {
        ObjectInput input = input(name);
        refuseCallback();
        synchronized (lock) {
            if (closed) {
                throw new IllegalStateException("the query has been closed: start it again");
            }
            if (job == null && (input.isTable() || waitsForAnother(input))) {
                held.add(Map.entry(input, input.hold(row)));
                return true;
            }
            if (job != null && (job.state() == JobState.STOPPING || job.state() == JobState.STOPPED)) {
                return false;
            }
            collected = results;
            try {
                if (job == null) {
                    startWith(input, row);
                }
                ((RunningJob) Objects.requireNonNull(job)).awaitResults(results != null);
                input.publish(row);
                return true;
            } finally {
                collected = null;
            }
        }
    }

    /**
     * Whether to hold the row: a join by time can wait for its other side's first row, which gives that side's types.
     */
    private boolean waitsForAnother(ObjectInput input) {
        return held.size() < MAX_HELD_ROWS
                && query.waitsForEveryStream()
                && inputs.values().stream()
                        .anyMatch(other -> !other.equals(input) && !other.isTable() && !other.hasShownTypes());
    }

    /**
     * Assigns a join's unqualified names that no input has yet to the one input with no row so far, or else to the
     * first.
     */
    private void guessUnqualified() {
        List<InputDeclaration> unseen = query.reads().stream()
                .filter(read -> !input(read.name()).hasShownTypes())
                .toList();
        InputDeclaration owner = unseen.isEmpty() ? query.reads().get(0) : unseen.get(0);
        if (unseen.size() <= 1) {
            List<Schema> known = inputs.values().stream()
                    .filter(ObjectInput::hasShownTypes)
                    .map(ObjectInput::schema)
                    .toList();
            input(owner.name())
                    .assume(owner.unqualified().stream()
                            .filter(name -> known.stream()
                                    .noneMatch(schema -> schema.find(name).isPresent()))
                            .toList());
        }
    }

    private ObjectInput input(String name) {
        ObjectInput input = inputs.get(name);
        if (input == null) {
            throw Inputs.unknown(name, inputs.keySet());
        }
        return input;
    }

    private void startWith(ObjectInput input, Object row) {
        boolean wasKnown = input.hasShownTypes();
        input.sample(row);
        try {
            start();
        } catch (QueryException e) {
            if (!wasKnown) {
                input.forgetTypes();
            }
            throw e;
        }
    }

    private void start() {
        guessUnqualified();
        Inputs all = given;
        for (ObjectInput input : inputs.values()) {
            if (!input.isDeclared()) {
                all = input.isTable()
                        ? all.table(input.name(), input.schema())
                        : all.stream(input.name(), input.schema());
            }
        }
        Pipeline pipeline = Pipeline.named("query").onBadRow(policy);
        RowStream results = query.addTo(pipeline, all);
        results.to(this::deliver);
        rowSinks.forEach(results::to);
        Job started = pipeline.start(JobOptions.inline());
        job = started;
        inputs.values().forEach(input -> input.connect(started));
        held.forEach(entry -> entry.getKey().publishHeld(entry.getValue()));
        held.clear();
        if (ScriptPlanner.followsClock(results)) {
            clock = new Thread(() -> poll(started), "millrace-query-clock");
            clock.setDaemon(true);
            clock.start();
        }
    }

    private void poll(Job running) {
        try {
            while (!closed && running.state() == JobState.RUNNING) {
                // Under the lock, or a sink that asks for the metrics could deadlock with a waiting emitter.
                synchronized (lock) {
                    running.poll();
                }
                LockSupport.parkNanos(POLL_NS);
            }
        } catch (JobFailedException e) {
            // The next emit, or the close, throws it too.
            LOG.log(System.Logger.Level.WARNING, e.getMessage());
        }
    }

    private void deliver(Row row) {
        List<Map<String, @Nullable Object>> results = collected;
        if (results != null) {
            results.add(ObjectValues.toMap(row));
        }

        sinks.forEach(sink -> sink.accept(ObjectValues.toMap(row)));
    }

    private void refuseCallback() {
        if (Thread.holdsLock(lock)) {
            throw new IllegalStateException(
                    "a query's own sink can't emit to it or close it: hand the work to another thread");
        }
    }
}
