package io.millrace.cli.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.engine.Delivery;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.KeyState;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Replay;
import io.millrace.engine.RowStream;
import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.label.FieldLabels;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One stored journal of format version 1, as a crash would leave it 20 rows after its last checkpoint.
 *
 * @param partitions those of the job that wrote it
 * @param isTrimmed whether retention had removed its first segments
 */
record Fixture(Kind kind, Key key, int partitions, boolean isTrimmed) {
    /** What the pipeline is made of. */
    enum Kind {
        OPERATORS,
        ACCUMULATORS,
        TABLES,
        MANY,
        TAKE,
        QUERIES
    }

    /** What a step holds for a key. */
    record Held(String step, List<Object> key, String state) {}

    static List<Fixture> all() {
        return List.of(
                new Fixture(Kind.OPERATORS, Key.NONE, 1, false),
                new Fixture(Kind.OPERATORS, Key.BIGINT, 1, false),
                new Fixture(Kind.OPERATORS, Key.BIGINT, 2, false),
                new Fixture(Kind.OPERATORS, Key.DOUBLE, 1, false),
                new Fixture(Kind.OPERATORS, Key.DECIMAL, 1, false),
                new Fixture(Kind.OPERATORS, Key.TEXT, 1, true),
                new Fixture(Kind.OPERATORS, Key.TEXT, 3, false),
                new Fixture(Kind.OPERATORS, Key.COMPOSITE, 2, false),
                new Fixture(Kind.ACCUMULATORS, Key.BIGINT, 1, false),
                new Fixture(Kind.ACCUMULATORS, Key.PAIR, 2, false),
                new Fixture(Kind.TABLES, Key.BIGINT, 1, false),
                new Fixture(Kind.MANY, Key.NONE, 1, false),
                new Fixture(Kind.TAKE, Key.NONE, 1, false),
                new Fixture(Kind.QUERIES, Key.NONE, 1, true),
                new Fixture(Kind.QUERIES, Key.BIGINT, 1, false),
                new Fixture(Kind.QUERIES, Key.TEXT, 1, false),
                new Fixture(Kind.QUERIES, Key.PAIR, 2, false));
    }

    /** Only an inline job ends its inputs at a moment that its publisher can tell. */
    JobOptions options(int newPartitions) {
        return newPartitions == 1 || kind == Kind.TAKE
                ? JobOptions.inline()
                : JobOptions.staged().ringSlots(1024);
    }

    /**
     * Whether its pipeline differs from the recorded one. A journal has a hash of the class files of a user's functions, which change
     * with the compiler, and one query is edited to keep the release's answers.
     */
    boolean isEdited() {
        return kind == Kind.OPERATORS || kind == Kind.MANY || kind == Kind.QUERIES;
    }

    StoredRows feed() {
        return kind == Kind.TABLES ? StoredRows.ofGrowingWindows() : StoredRows.of(key, kind == Kind.OPERATORS);
    }

    /** Each sink adds its rows to a list under its name. */
    Pipeline pipeline(int newPartitions, Map<String, List<String>> sinks) {
        return pipeline(newPartitions, sinks, true);
    }

    /** With the queries' text as the journal has it, whose RANGE frame now goes by time. */
    Pipeline correctedPipeline(Map<String, List<String>> sinks) {
        return pipeline(1, sinks, false);
    }

    private Pipeline pipeline(int newPartitions, Map<String, List<String>> sinks, boolean byArrival) {
        Pipeline pipeline = Pipeline.named("stored");
        Schema schema = feed().schema();
        Map<String, RowStream> streams = switch (kind) {
            case OPERATORS -> Steps.operators(pipeline, schema, key, newPartitions);
            case ACCUMULATORS -> Steps.accumulators(pipeline, schema, key, newPartitions);
            case TABLES -> Steps.tables(pipeline, schema, newPartitions);
            case MANY -> Steps.many(pipeline, schema, newPartitions);
            case TAKE -> Steps.take(pipeline, schema);
            case QUERIES -> Steps.queries(pipeline, schema, key, newPartitions, byArrival);
        };
        new TreeMap<>(streams).forEach((name, stream) -> {
            List<String> lines = Collections.synchronizedList(new ArrayList<>());
            sinks.put(name, lines);
            stream.to(name, Sink.of((row, delivery) -> lines.add(spell(row, delivery))));
        });
        return pipeline;
    }

    Pipeline pipeline() {
        return pipeline(1, new TreeMap<>());
    }

    /** The rows of each sink in a job with no journal. */
    Map<String, List<String>> uninterrupted() {
        Map<String, List<String>> sinks = new TreeMap<>();
        StoredRows feed = feed();
        try (Job job = pipeline(1, sinks).start(JobOptions.inline())) {
            feed.publish(job, 0, feed.events().size());
        }
        return sinks;
    }

    /** What the steps hold at the journal's end. */
    /** Under the names that steps give their fields, which the release showed in the place of aliases. */
    List<Held> unlabelledState(Path journal) {
        Pipeline pipeline = pipeline();
        ((Graph) pipeline.graph()).nodes().forEach(node -> node.label(FieldLabels.NONE, FieldLabels.NONE));
        return savedState(journal, pipeline);
    }

    List<Held> savedState(Path journal) {
        return savedState(journal, pipeline());
    }

    private static List<Held> savedState(Path journal, Pipeline pipeline) {
        List<Held> held = new ArrayList<>();
        Replay.of(journal)
                .state(
                        any -> true,
                        (step, fields, state) ->
                                held.add(new Held(step, new ArrayList<>(fields.values()), spell(state))),
                        pipeline);
        return held;
    }

    /** By step. The order in which a step lists its keys is no part of its state. */
    static Map<String, List<String>> linesOf(List<Held> held) {
        Map<String, List<String>> steps = new TreeMap<>();
        held.forEach(each ->
                steps.computeIfAbsent(each.step, unused -> new ArrayList<>()).add(each.key + " " + each.state));
        steps.values().forEach(Collections::sort);
        return steps;
    }

    static String spell(Row row, Delivery delivery) {
        return delivery.id() + "." + delivery.revision() + " " + row.toMap();
    }

    static String spell(KeyState state) {
        Stream<Row> rows = Stream.of(
                        state.rows().stream(),
                        state.value(Functions.LAST).stream(),
                        state.list(Functions.TEXTS).stream(),
                        state.list(Functions.NUMBERS).stream(),
                        state.map(Functions.BY_NOTE).entrySet().stream()
                                .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue())))
                .flatMap(each -> each);
        return rows.map(Row::toMap).toList() + " " + state.timers();
    }

    /** The number and a hash of each name's lines. */
    static Map<String, String> digests(Map<String, List<String>> lines) throws NoSuchAlgorithmException {
        Map<String, String> digests = new TreeMap<>();
        for (Map.Entry<String, List<String>> entry : lines.entrySet()) {
            byte[] hash = MessageDigest.getInstance("SHA-256")
                    .digest(String.join("\n", entry.getValue()).getBytes(UTF_8));
            digests.put(
                    entry.getKey(),
                    entry.getValue().size() + " " + HexFormat.of().formatHex(hash, 0, 8));
        }
        return digests;
    }

    /** The start of its archive's name. */
    @Override
    public String toString() {
        return (kind + "-" + key + "-" + partitions + (isTrimmed ? "-trimmed" : "")).toLowerCase(Locale.ROOT);
    }
}
