package io.millrace.operators.reference;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operators.internal.Counter;
import io.millrace.operators.internal.Edge;
import io.millrace.operators.internal.Operator;
import io.millrace.operators.internal.OperatorContext;
import io.millrace.operators.internal.TwoInputOperator;
import io.millrace.operators.internal.codegen.Specializer;
import io.millrace.operators.internal.codegen.StepCompiler;
import io.millrace.operators.internal.factory.OperatorFactory;
import io.millrace.operators.internal.key.KeySelector;
import io.millrace.operators.internal.logical.Stateful;
import io.millrace.operators.internal.spec.AsOfJoinSpec;
import io.millrace.operators.internal.spec.KeyedSpec;
import io.millrace.operators.internal.spec.PatternSpec;
import io.millrace.operators.reference.Input.Event;
import io.millrace.operators.reference.Input.Mark;
import io.millrace.operators.reference.Input.Side;
import io.millrace.row.BadRowException;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.PagePool;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateSnapshot;
import io.millrace.state.internal.StateStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntFunction;

/** Stands in for the job around one step, which may have several partitions. It is all here that touches an operator. */
final class Rig implements AutoCloseable {
    private static final int MAX_ROW_BYTES = 1 << 20;

    /** Which of a step's code takes the inputs. */
    enum Code {
        SHARED,
        SPECIALIZED,
        /** Either, drawn for each input. */
        IN_TURNS
    }

    /** What the rigs that follow each other in one run have in common. The rows are by serial number. */
    record Setup(KeyedSpec spec, List<FlatRow> rows, StepCompiler compiler, Code code, PagePool pool, Random random) {}

    /** A checkpoint that has been begun. The rig may go on meanwhile. */
    record Frozen(List<StateSnapshot> pages, List<long[]> fields, long rowNumber) {}

    /** An output, and its place among those of all partitions. */
    private record Placed(Output output, long[] place) {}

    private final Setup setup;
    private final List<Partition> partitions = new ArrayList<>();
    private final List<ToIntFunction<FlatRow>> routes = new ArrayList<>();
    private final List<Placed> outputs = new ArrayList<>();
    private final FlatRow row;
    private long rowNumber;

    Rig(Setup setup, int count) {
        this.setup = setup;
        this.row = FlatRow.allocate(setup.rows.get(0).schema(), MAX_ROW_BYTES);
        for (int i = 0; i < count; i++) {
            partitions.add(new Partition(count > 1));
        }
        for (KeySelector keying : setup.spec.keyings()) {
            routes.add(count == 1 ? any -> 0 : keying.partitioner(count, MAX_ROW_BYTES));
        }
    }

    static List<FlatRow> rowsOf(Schema schema, List<Input> inputs) {
        FlatRow row = FlatRow.allocate(schema, MAX_ROW_BYTES);
        List<FlatRow> rows = new ArrayList<>();
        for (Input input : inputs) {
            if (input instanceof Event event) {
                List<Object> values = event.values();
                row.clear();
                schema.fields().forEach(field -> row.setValue(field, values.get(field.index())));
                rows.add(row.copy());
            }
        }
        return rows;
    }

    List<Output> take(Input input) {
        outputs.clear();
        if (input instanceof Event event) {
            // One row is used again and again, so that an operator that holds on to it goes wrong.
            row.load(setup.rows.get((int) event.serial()));
            partitions
                    .get(routes.get(event.side().ordinal()).applyAsInt(row))
                    .port(event.side())
                    .onRow(row, event.timeNs());
        } else if (input instanceof Mark mark) {
            partitions.forEach(partition -> partition.port(mark.side()).onWatermark(mark.timeNs(), 0));
            if (partitions.size() > 1) {
                outputs.sort(Comparator.comparing(Placed::place, Arrays::compare));
                keepOneWatermark();
            }
        }
        return outputs.stream().map(Placed::output).toList();
    }

    Frozen freeze() {
        List<long[]> fields = partitions.stream().map(SavedFields::save).toList();
        return new Frozen(
                partitions.stream().map(partition -> partition.store.snapshot()).toList(), fields, rowNumber);
    }

    /** A fresh rig with the checkpoint's raw pages. */
    static Rig restore(Setup setup, Frozen frozen) throws IOException {
        Rig fresh = new Rig(setup, frozen.pages.size());
        fresh.rowNumber = frozen.rowNumber;
        for (int i = 0; i < frozen.pages.size(); i++) {
            ByteArrayOutputStream image = new ByteArrayOutputStream();
            try (StateSnapshot pages = frozen.pages.get(i)) {
                pages.writeTo(Channels.newChannel(image));
            }
            Partition partition = fresh.partitions.get(i);
            partition.store.restore(Channels.newChannel(new ByteArrayInputStream(image.toByteArray())));
            SavedFields.load(partition, frozen.fields.get(i));
        }
        return fresh;
    }

    /** A fresh rig with this one's state, by way of the logical form. */
    Rig reload(int count) {
        Rig fresh = new Rig(setup, count);
        fresh.rowNumber = rowNumber;
        List<Stateful> sources = partitions.stream().map(Partition::state).toList();
        for (int i = 0; i < count; i++) {
            fresh.partitions
                    .get(i)
                    .state()
                    .load(sources, setup.spec.keyings().get(0).share(i, count));
        }
        return fresh;
    }

    List<List<Object>> keys() {
        KeySelector keying = setup.spec.keyings().get(0);
        return partitions.stream()
                .flatMap(partition -> partition.state().keys())
                .map(key -> keying.keys().stream()
                        .map(name -> key.value(key.schema().field(name)))
                        .toList())
                .toList();
    }

    long liveBytes() {
        return partitions.stream()
                .mapToLong(partition -> partition.store.liveBytes())
                .sum();
    }

    void checkCounts() {
        partitions.forEach(partition -> assertThat(partition.counted.get())
                .as("the rows that the step counted")
                .isEqualTo(partition.results));
    }

    @Override
    public void close() {
        partitions.forEach(partition -> partition.store.close());
    }

    /** Every partition passes the same one on, after its results. Those of a pattern or a forward join each wait for their own rows, and the least counts. */
    private void keepOneWatermark() {
        List<Placed> passed = outputs.stream()
                .filter(placed -> placed.output instanceof Output.Passed)
                .sorted(Comparator.comparingLong(placed -> ((Output.Passed) placed.output).watermarkNs()))
                .toList();
        if (!passed.isEmpty()) {
            assertThat(passed).hasSize(partitions.size());
            if (!(setup.spec instanceof PatternSpec
                    || (setup.spec instanceof AsOfJoinSpec join && join.looksForward()))) {
                assertThat(passed).extracting(Placed::output).containsOnly(passed.get(0).output);
            }
            outputs.removeAll(passed.subList(1, passed.size()));
        }
    }

    /** One operator, with its context, and what reads its results. */
    private final class Partition implements OperatorContext, Operator, Persistent {
        private final StateStore store = new StateStore("step", setup.pool, setup.random.nextLong());
        private final Counter counted = new Counter();
        private final boolean isOneOfSeveral;
        private final Operator operator;
        private final List<Operator> ports;
        private final List<Operator> specializedPorts;
        private long[] place = {};
        private int revision;
        private long results;

        Partition(boolean isOneOfSeveral) {
            this.isOneOfSeveral = isOneOfSeveral;
            this.operator = OperatorFactory.create(setup.spec, this, Edge.of(setup.compiler, counted, this));
            this.ports = operator instanceof TwoInputOperator join ? List.of(join, join.right()) : List.of(operator);
            Specializer specializer = new Specializer();
            this.specializedPorts = setup.code == Code.SHARED
                    ? ports
                    : ports.stream()
                            .map(port -> specializer.specialize(port, Operator.class))
                            .toList();
            assertThat(specializedPorts.get(0) != operator)
                    .as("whether there is a specialized copy")
                    .isEqualTo(setup.code != Code.SHARED && setup.spec.isCompiled());
        }

        Operator port(Side side) {
            boolean isShared = setup.code == Code.IN_TURNS && setup.random.nextBoolean();
            return (isShared ? ports : specializedPorts).get(side.ordinal());
        }

        Stateful state() {
            return (Stateful) operator;
        }

        @Override
        public void persist(SavedFields fields) {
            store.persist(fields);
            state().persist(fields);
        }

        @Override
        public void onRow(FlatRow result, long timeNs) {
            results++;
            add(new Output.Result(
                    result.schema().fields().stream().map(result::value).toList(), timeNs, revision));
        }

        @Override
        public void onWatermark(long watermarkNs, long silenceNs) {
            assertThat(silenceNs).isZero();
            outputs.add(new Placed(new Output.Passed(watermarkNs), new long[] {END_OF_TIME, Long.MAX_VALUE}));
        }

        @Override
        public StateStore store() {
            return store;
        }

        @Override
        public Schema stored(Schema schema) {
            return schema;
        }

        @Override
        public StepCompiler compiler() {
            return setup.compiler;
        }

        @Override
        public FlatRow newRow(Schema schema) {
            return FlatRow.allocate(schema, MAX_ROW_BYTES);
        }

        /** Only what a bad row is meant to cause counts as one: anything else is a fault of the operator's. */
        @Override
        public void reject(FlatRow bad, Throwable cause) {
            if (!(cause instanceof BadRowException) && !Payload.POISON.equals(cause.getMessage())) {
                throw new AssertionError("the operator failed on " + bad, cause);
            }
            add(new Output.Bad(Payload.serialOf(bad)));
        }

        @Override
        public void late(FlatRow late, long timeNs) {
            add(new Output.Late(Side.LEFT, Payload.serialOf(late), timeNs));
        }

        @Override
        public void lateOnRight(FlatRow late, long timeNs) {
            add(new Output.Late(Side.RIGHT, Payload.serialOf(late), timeNs));
        }

        @Override
        public void revision(int firings) {
            revision = firings;
        }

        @Override
        public void endInputs() {
            throw new AssertionError("a keyed step ends no input");
        }

        @Override
        public long rowNumber() {
            return ++rowNumber;
        }

        @Override
        public boolean isPartition() {
            return isOneOfSeveral;
        }

        @Override
        public void firing(long timeNs, long round, long firstRow) {
            place = new long[] {timeNs, round, firstRow};
        }

        private void add(Output output) {
            outputs.add(new Placed(output, place));
        }
    }
}
