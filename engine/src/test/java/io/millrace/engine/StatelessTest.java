package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.operators.RowEmitter;
import io.millrace.row.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatelessTest {
    private final Pipeline pipeline = Pipeline.named("test");
    private final RowStream in = pipeline.input("in", Events.SCHEMA, Events.TIME);
    private final Collected out = new Collected();

    private static void repeat(Row row, RowEmitter copies) throws IOException {
        for (long copy = 1; copy <= row.get(Events.VALUE); copy++) {
            if (copy == 4) {
                throw new IOException("too many");
            }
            copies.add().set(Events.KEY, row.get(Events.KEY).repeat((int) copy)).set(Events.VALUE, copy);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFlatMapsRowsKeepTheirOrderAndTime(Mode mode) {
        Collected windows = new Collected();
        RowStream copies = in.flatMap(Events.SCHEMA, StatelessTest::repeat);
        copies.to(out);
        copies.window(tumbling(ofSeconds(10))).aggregate(count()).to(windows);
        Events.run(pipeline, mode, "a@1=3 b@2=0 c@12=1");
        assertThat(out.column("key")).containsExactly("a", "aa", "aaa", "c");
        assertThat(windows.lines()).containsExactly("0 10 3", "10 20 1");
    }

    @ParameterizedTest
    @EnumSource
    void aProcessHasItsOwnPolicyAndAFailedCallGivesNoRows(Mode mode) {
        Collected letters = new Collected(true);
        in.process(Events.SCHEMA, StatelessTest::repeat, FailurePolicy.deadLetter(letters))
                .named("split")
                .filter(row -> !row.contentEquals(Events.KEY, "z") || row.get(Events.TS) > 0)
                .to(out);
        assertThatThrownBy(() -> Events.run(pipeline, mode, "a@1=5 b@2=2 z@3=1"))
                .hasMessageStartingWith("'filter' failed at sequence 3");
        assertThat(out.column("key")).containsExactly("b", "bb");
        assertThat(letters.lines()).singleElement().asString().startsWith("in split 1 null too many {");
    }

    @ParameterizedTest
    @EnumSource
    void takeEndsTheJobAtItsLastRowOnEveryBranch(Mode mode) throws InterruptedException {
        Collected windows = new Collected();
        in.filter(row -> row.get(Events.VALUE) > 0).take(2).to(out);
        in.window(tumbling(ofSeconds(10))).aggregate(count()).to(windows);
        Job job = pipeline.start(mode.options());
        Publisher publisher = job.publisher("in");
        RowBatch batch = publisher.newBatch(5);
        Stream.of("a@1", "b@2=0", "c@3", "d@4", "e@5").forEach(event -> Events.fill(batch.add(), event));
        publisher.publish(batch);
        job.awaitEnd();
        assertThat(out.column("key")).containsExactly("a", "c");
        assertThat(windows.lines()).containsExactly("0 10 3");
        assertThat(job.metrics().input("in")).hasToString("in: 5 read, 3 processed, 0 bad, 0 late, 2 shed");
        assertThatThrownBy(() -> Events.publish(publisher, "f@6")).hasMessageContaining("takes no more rows");
        job.close();
        assertThat(out.calls()).containsExactly("open", "close");
    }

    @ParameterizedTest
    @EnumSource
    void aForkRejoinsInTheOrderOfItsBranches(Mode mode) {
        List<String> peeked = new ArrayList<>();
        UnaryOperator<RowStream> large =
                rows -> rows.filter(row -> row.get(Events.VALUE) > 1).peek(row -> peeked.add(row.get(Events.KEY)));
        in.through(large).union(in, in).to(out);
        Events.run(pipeline, mode, "a@1=1 b@2=2");
        assertThat(out.column("key")).containsExactly("a", "a", "b", "b", "b");
        assertThat(peeked).containsExactly("b");
    }

    @Test
    void refusesStepsThatMakeNoSense() {
        assertThatThrownBy(() -> in.take(0)).hasMessage("'take': the number of rows is 0: give at least 1");
        assertThatThrownBy(() -> in.union(pipeline.input("b", FailurePolicy.DEAD_LETTER)))
                .hasMessageContaining("map them to one schema");
        assertThatThrownBy(() -> in.union(pipeline.input("c", Events.SCHEMA)))
                .hasMessageContaining("only one of 'in' and 'c' has event time");
        assertThatThrownBy(() -> in.union(Pipeline.named("other").input("d", Events.SCHEMA)))
                .hasMessageContaining("another pipeline");
        assertThatThrownBy(() -> in.union(in).reply()).hasMessageContaining("a check has one answer");
    }
}
