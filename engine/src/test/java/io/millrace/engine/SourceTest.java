package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.row.BadRowException;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SourceTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final Collected out = new Collected();

    @ParameterizedTest
    @EnumSource
    void mergesSourcesByEventTimeAndStopsAtTheirEnd(Mode mode) throws InterruptedException {
        List<String> seen = new CopyOnWriteArrayList<>();
        ListSource left = new ListSource("a@1 c@2 e@5");
        pipeline.input("left", left, Events.TIME).to(row -> seen.add(row.get(Events.KEY)));
        pipeline.input("right", new ListSource("b@1 d@3 f@9"), Events.TIME).to(row -> seen.add(row.get(Events.KEY)));
        try (Job job = pipeline.start(mode.options())) {
            job.awaitEnd();
            assertThat(job.state()).isEqualTo(JobState.STOPPED);
        }
        assertThat(seen).containsExactly("a", "b", "c", "d", "e", "f");
        assertThat(left.closed).isDone();
        assertThatThrownBy(() -> pipeline.start(mode.options())).hasMessageContaining("already used its sources");
    }

    @ParameterizedTest
    @CsvSource({
        "INLINE,garbled,list line 3 is garbled",
        "STAGED,garbled,list line 3 is garbled",
        "INLINE,broken,the disk broke",
        "STAGED,broken,the disk broke"
    })
    void aFailureComesAfterTheResultsBeforeItAndFiresNothingMore(Mode mode, String fault, String reason) {
        pipeline.input("in", new ListSource("a@1 a@11 " + fault + " a@21"), Events.TIME)
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .to(out);
        assertThatThrownBy(pipeline.start(mode.options())::awaitEnd).hasMessage("'in' failed at sequence 3: " + reason);
        assertThat(out.lines()).containsExactly("0 10 1");
    }

    @ParameterizedTest
    @EnumSource
    void deadLettersSayWhereTheRowStood(Mode mode) throws InterruptedException {
        pipeline.onBadRow(FailurePolicy.deadLetter(out));
        pipeline.input("in", new ListSource("garbled a@1=0 a@2=1"))
                .filter(row -> 1 / row.get(Events.VALUE) > 0)
                .to(new Collected());
        Job job = pipeline.start(mode.options());
        job.awaitEnd();
        assertThat(out.column("place")).containsExactly("list line 1", "list line 2");
        assertThat(out.column("row").get(0)).isEqualTo("garbled");
        assertThat(job.metrics().input("in")).hasToString("in: 3 read, 1 processed, 2 bad, 0 late, 0 shed");
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aSourceThatIsDeafToInterruptsIsStillClosed(Mode mode) throws InterruptedException {
        ListSource source = new ListSource("a@1 stuck");
        CountDownLatch read = new CountDownLatch(1);
        pipeline.input("in", source).to(row -> read.countDown());
        try (Job job = pipeline.start(mode.options())) {
            read.await();
        }
        assertThat(source.closed.join()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"INLINE", "STAGED"})
    void aTableLoadsBeforeTheFirstRowOfAnyOtherInput(Mode mode) {
        RowStream rows = pipeline.input("file", new ListSource("z@1")).union(pipeline.input("in", Events.SCHEMA));
        rows.keyBy("key")
                .lookupJoin(pipeline.table("limits", new ListSource("a@9=1 ".repeat(20_000) + "z@9=7"))
                        .keyBy("key"))
                .combine()
                .take(2)
                .to(out);
        Job job = pipeline.start(mode.options());
        Events.publish(job.publisher("in"), "z@2");
        assertThat(catchThrowable(job::awaitEnd)).isNull();
        assertThat(out.column("right_value")).containsExactly(7L, 7L);
    }

    private static final class ListSource implements Source {
        private final String[] events;
        private int line;
        private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

        ListSource(String events) {
            this.events = events.split(" ", -1);
        }

        @Override
        public Schema schema() {
            return Events.SCHEMA;
        }

        @Override
        public boolean next(RowWriter row) throws IOException {
            if (line == events.length) {
                return false;
            }
            String event = events[line++];
            switch (event) {
                case "garbled" -> throw new BadRowException(describe(line) + " is garbled", event);
                case "broken" -> throw new IOException("the disk broke");
                case "stuck" -> closed.join();
                default -> Events.fill(row, event);
            }
            return true;
        }

        @Override
        public long position() {
            return line;
        }

        @Override
        public String describe(long position) {
            return "list line " + position;
        }

        @Override
        public void close() {
            closed.complete(true);
        }
    }
}
