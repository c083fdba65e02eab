package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Windows.tumbling;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SingleThreadedTest {
    private static final JobOptions OPTIONS = JobOptions.inline().singleThreaded();

    /** So many that most go the way with no lock. */
    private static final String MANY = "a@1 ".repeat(5000).trim();

    private final Pipeline pipeline = Pipeline.named("test");
    private final Collected out = new Collected();

    @Test
    void anotherThreadIsRefusedAndChangesNothing() {
        Job job = startCounting();
        Events.publish(job.publisher("in"), MANY);

        for (Runnable call : List.<Runnable>of(
                () -> Events.publish(job.publisher("in"), "a@2"),
                () -> job.readState("counts", "a"),
                job::close,
                job::finish)) {
            assertThat(Events.inThread(() -> catchThrowable(call::run)).join())
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("called a single-threaded job of thread '"
                            + Thread.currentThread().getName());
        }
        assertThat(Events.inThread(() -> job.metrics().input("in").read()).join())
                .isEqualTo(5000);

        Events.publish(job.publisher("in"), "a@3");
        job.close();
        assertThat(out.column("count(*)")).containsExactly(5001L);
    }

    @Test
    void anotherThreadTakesOverOnceTheFirstHasEnded() throws InterruptedException {
        try (Job job = startCounting()) {
            for (int i = 0; i < 2; i++) {
                Thread caller = new Thread(() -> Events.publish(job.publisher("in"), MANY));
                caller.start();
                caller.join();
            }
        }
        assertThat(out.column("count(*)")).containsExactly(10_000L);
    }

    @Test
    void noRowGetsInAfterTheClose() {
        Job job = startCounting();
        Publisher publisher = job.publisher("in");
        Events.publish(publisher, MANY);
        job.close();
        assertThatThrownBy(() -> Events.publish(publisher, "a@2")).isInstanceOf(IllegalStateException.class);
        assertThat(job.metrics().input("in").read()).isEqualTo(5000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallbackCanNeitherPublishNorClose(boolean closes) {
        AtomicReference<Runnable> call = new AtomicReference<>();
        pipeline.input("in", Events.SCHEMA)
                .filter(row -> row.get(Events.VALUE) == 2)
                .to(row -> call.get().run());
        Job job = pipeline.start(OPTIONS);
        Publisher first = job.publisher("in");
        Publisher second = job.publisher("in");
        Events.publish(first, MANY);
        Events.publish(second, MANY);
        call.set(closes ? job::close : () -> Events.publish(second, "a@1"));

        assertThatThrownBy(() -> Events.publish(first, "a@1=2"))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("callback");
        assertThatThrownBy(() -> Events.publish(first, "a@1")).isInstanceOf(JobFailedException.class);
        assertThat(job.metrics().input("in").read()).isEqualTo(10_001);
    }

    @Test
    void isRefusedWhereTheJobHasThreadsOfItsOwn(@TempDir Path journal) {
        pipeline.input("in", Events.SCHEMA).to(out);
        assertThatThrownBy(JobOptions.staged()::singleThreaded).hasMessageContaining("use singleProducer()");
        assertThatThrownBy(() -> pipeline.start(OPTIONS.journal(journal)))
                .hasMessageContaining("a journal takes checkpoints on a thread of its own");
    }

    private Job startCounting() {
        pipeline.input("in", Events.SCHEMA, Events.TIME)
                .keyBy("key")
                .window(tumbling(ofSeconds(10)))
                .aggregate(count())
                .named("counts")
                .to(out);
        return pipeline.start(OPTIONS);
    }
}
