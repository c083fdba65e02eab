package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Updates a job of every operator to other partitions, with rows at each step of that, and holds it to the run that never changed. */
class UpdateEveryOperatorTest {
    private static final int ROWS = 600;
    private static final int UPDATES = 3;

    @TempDir
    Path journal;

    private final Map<String, Ledger> ledgers = new ConcurrentHashMap<>();
    private final AtomicInteger fed = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void nothingIsLostOrRepeated(int seed) throws InterruptedException {
        Random random = new Random(seed);
        List<Payment> payments = Payment.stream(random, ROWS, 2 + 5 * seed);
        JobOptions options =
                seed % 2 == 0 ? JobOptions.inline() : JobOptions.staged().ringSlots(256);
        try (Job job = pipeline(random).start(options.journal(journal))) {
            for (int update = 1; update <= UPDATES; update++) {
                feed(job, payments, 40);
                // An update forces the sinks at each of its checkpoints, and just before its switch.
                ledger("running").onForce(() -> feed(job, payments, 25));
                job.update(
                        pipeline(random),
                        update == 2 && seed > 1 ? UpdateOptions.defaults().rebuild() : UpdateOptions.defaults());
                ledger("running").onForce(() -> {});
            }
            assertThat(fed).hasValueGreaterThanOrEqualTo(UPDATES * (40 + 3 * 25));
            feed(job, payments, ROWS);
            job.finish();
        }

        EveryOperator.uninterrupted(payments)
                .forEach((sink, lines) ->
                        assertThat(ledger(sink).lines()).as(sink).isNotEmpty().containsExactlyElementsOf(lines));
        assertThat(Replay.of(journal).verify(pipeline(random))).satisfies(result -> {
            assertThat(result.difference()).isEmpty();
            assertThat(result.uncheckedRows()).isZero();
        });
    }

    private Pipeline pipeline(Random random) {
        return EveryOperator.of(1 + random.nextInt(3), false, this::ledger);
    }

    private Ledger ledger(String name) {
        return ledgers.computeIfAbsent(name, unused -> new Ledger());
    }

    private void feed(Job job, List<Payment> payments, int more) {
        EveryOperator.feed(job, payments, Math.min(ROWS, fed.addAndGet(more)));
        try {
            job.awaitAccepted();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
