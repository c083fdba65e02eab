package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.LongField;
import io.millrace.row.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckedSequenceTest {
    private static final Schema AMOUNT = Schema.builder().int64("amount").build();
    private static final LongField VALUE = AMOUNT.longField("amount");

    private final Pipeline pipeline = Pipeline.named("numbered");
    private final List<Long> delivered = new ArrayList<>();

    @BeforeEach
    void build() {
        RowStream in = pipeline.input("in", AMOUNT);
        in.to(Sink.of((row, delivery) -> delivered.add(delivery.sequence())));
        in.filter(row -> 10 / row.get(VALUE) > 0).reply();
    }

    @Test
    void everyVerdictHasTheNumberThatSinksSee() {
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("in");
            Publisher other = job.publisher("in");
            assertThat(publisher.checkedSequence()).isZero();
            assertThat(List.of(check(publisher, 1), check(other, 0), check(publisher, 20)))
                    .containsExactly("ANSWERED 1", "BAD 2", "FILTERED 3");
            assertThat(other.checkedSequence()).isEqualTo(2);
            assertThat(delivered).containsExactly(1L, 2L, 3L);

            assertThatThrownBy(() -> publisher.check(Events.SCHEMA.newRow())).hasMessageContaining("the answer row");
            assertThat(publisher.checkedSequence()).isZero();
        }
    }

    @Test
    void numbersGoOnAfterARestart(@TempDir Path folder) {
        for (int start = 1; start <= 2; start++) {
            try (Job job = pipeline.start(JobOptions.inline().journal(JournalOptions.in(folder)))) {
                assertThat(check(job.publisher("in"), 1)).isEqualTo("ANSWERED " + start);
            }
        }
    }

    private static String check(Publisher publisher, long amount) {
        publisher.row().set(VALUE, amount);
        return publisher.check(AMOUNT.newRow()) + " " + publisher.checkedSequence();
    }
}
