package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.Aggregates;
import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates that add inputs. */
class UpdateInputsTest extends UpdatedJobs {
    private static final String END = "";

    private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

    /** Gives the events that are put in it. */
    private static final class Feed implements Source {
        final BlockingQueue<String> events = new LinkedBlockingQueue<>();
        final List<String> calls = new CopyOnWriteArrayList<>();
        private final boolean isLive;
        private long position;

        Feed(boolean isLive, String... first) {
            this.isLive = isLive;
            events.addAll(List.of(first));
        }

        @Override
        public Schema schema() {
            return Events.SCHEMA;
        }

        @Override
        public boolean next(RowWriter row) throws IOException {
            try {
                String event = events.take();
                position++;
                if (!event.equals(END)) {
                    Events.fill(row, event);
                }
                return !event.equals(END);
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public String describe(long at) {
            return "event " + at;
        }

        @Override
        public boolean isLive() {
            return isLive;
        }

        @Override
        public void open() {
            calls.add("open");
        }

        @Override
        public void close() {
            calls.add("close");
        }
    }

    /** The new input comes first, so its place is not its port. The job outlasts its first source, and stops after the last. */
    @ParameterizedTest
    @CsvSource({"INLINE, true", "STAGED, true", "STAGED, false"})
    void aNewSourceFeedsKeptState(Mode mode, boolean isLive) throws InterruptedException {
        Feed first = new Feed(true, "a@1=1");
        Feed second = new Feed(isLive, "a@2=10");
        try (Job job = start(summing(Map.of("in", first), row -> {}), mode)) {
            assertThat(seen.take()).isEqualTo("a1");

            job.update(summing(Map.of("added", second, "in", first), row -> {}));

            assertThat(seen.take()).isEqualTo("a11");
            first.events.addAll(List.of("a@3=100", END));
            assertThat(seen.take()).isEqualTo("a111");
            second.events.addAll(List.of("a@4=1000", END));
            job.awaitEnd();
        }
        assertThat(seen).containsExactly("a1111");
        assertThat(second.calls).containsExactly("open", "close");
        assertVerifies(
                4 + 4,
                summing(Map.of("in", first), row -> {}),
                summing(Map.of("added", second, "in", first), row -> {}));
    }

    @Test
    void aJobOfPublishersGetsASource() throws InterruptedException {
        try (Job job = start(copying("1", in -> in.to("out", ledger)), Mode.STAGED)) {
            Pipeline next = Pipeline.named("update");
            Source stored = Adapter.ofRows(Events.SCHEMA).source(List.of(Events.fill(Events.SCHEMA.newRow(), "b@1")));
            next.input("added", stored).to("seen", row -> seen.add(row.get(Events.KEY)));
            next.input("in", Events.SCHEMA, Events.TIME).to("out", ledger);

            job.update(next);

            assertThat(seen.take()).isEqualTo("b");
        }
        assertThat(ledger.lines()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aFailedUpdateClosesItsSourceAndTheJobStillStopsByItself(Mode mode) throws InterruptedException {
        Feed first = new Feed(true);
        Feed second = new Feed(true, "a@2=10");
        try (Job job = start(summing(Map.of("in", first), null), mode)) {
            Sink refusing = whenOpened(() -> {
                throw new IllegalStateException("no way in");
            });

            assertThatThrownBy(() -> job.update(summing(Map.of("added", second, "in", first), refusing)))
                    .hasMessageContaining("no way in");

            first.events.addAll(List.of("a@1=1", END));
            job.awaitEnd();
        }
        assertThat(seen).containsExactly("a1");
        assertThat(second.calls).containsExactly("open", "close");
    }

    @Test
    void aSourceToMergeWithOneThatIsBeingReadTakesARestart() throws InterruptedException {
        Feed first = new Feed(false);
        Feed second = new Feed(false);
        try (Job job = start(summing(Map.of("in", first), null), Mode.STAGED)) {
            assertThatThrownBy(() -> job.update(summing(Map.of("added", second, "in", first), null)))
                    .isInstanceOf(RestartRequiredException.class)
                    .hasMessageContainingAll("input 'added'", "merged by time");

            first.events.addAll(List.of("a@1=1", END));
            job.awaitEnd();
        }
        assertThat(seen).containsExactly("a1");
        assertThat(second.calls).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aJobOfSourcesGetsItsFirstInputForPublishers(Mode mode) throws InterruptedException {
        Feed first = new Feed(true);
        try (Job job = start(summing(Map.of("in", first), null), mode)) {
            Pipeline next = Pipeline.named("update");
            sum(next.input("in", first).union(next.input("calls", Events.SCHEMA)));

            job.update(next);

            first.events.addAll(List.of("a@1=1", END));
            assertThat(seen.take()).isEqualTo("a1");
            Events.publish(job.publisher("calls"), "a@2=10");
        }
        assertThat(seen).containsExactly("a11");
    }

    private Pipeline summing(Map<String, Feed> sources, Sink hook) {
        Pipeline pipeline = Pipeline.named("update");
        RowStream all = new TreeMap<>(sources)
                .entrySet().stream()
                        .map(source -> pipeline.input(source.getKey(), source.getValue()))
                        .reduce(RowStream::union)
                        .orElseThrow();
        sum(all);
        if (hook != null) {
            all.to("hook", hook);
        }
        return pipeline;
    }

    private void sum(RowStream rows) {
        RowStream sums =
                rows.keyBy("key").aggregate(Aggregates.sum("value").as("x")).named("sum");
        LongField x = sums.schema().longField("x");
        sums.to("seen", row -> seen.add("a" + row.get(x)));
    }
}
