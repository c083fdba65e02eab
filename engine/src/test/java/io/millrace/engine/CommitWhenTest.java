package io.millrace.engine;

import static io.millrace.operators.Aggregates.count;
import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CommitWhenTest {
    private static final Schema ORDER = Schema.builder()
            .int64("second")
            .string("id")
            .string("account")
            .int64("q")
            .build();
    private static final EventTime TIME = EventTime.of("second").in(TimeUnit.SECONDS);

    private final Pipeline pipeline = Pipeline.named("orders");
    private final RowStream orders = pipeline.input("orders", ORDER, TIME);

    @Test
    void aLimitOverAllAccountsTakesTheRowBackAtBothLevels() {
        RowStream total = orders.keyBy("account")
                .aggregate(sum("q").as("position"))
                .keyBy()
                .aggregate(sum("position").as("total"));
        LongField field = total.schema().longField("total");

        assertThat(check(
                        total.commitWhen(row -> row.get(field) <= 1000),
                        "1 x a 600",
                        "2 x b 600",
                        "3 x b 300",
                        "4 x a 200",
                        "5 x a 50"))
                .containsExactly("[600]", "[1200]", "[900]", "[1100]", "[950]");
    }

    @Test
    void aDeclinedRowIsNoDuplicateAndStillAnAttempt() {
        RowStream counted = orders.keyBy("id")
                .deduplicate(Duration.ofHours(1))
                .named("once")
                .keyBy("account")
                .lookBack()
                .aggregate(count().over(Duration.ofHours(1)).as("attempts"))
                .keyBy("account")
                .lookBack()
                .aggregate(sum("q").over(Duration.ofHours(1)).as("spent"));
        LongField spent = counted.schema().longField("spent");

        assertThat(check(
                        counted.commitWhen(row -> row.get(spent) <= 100, "spent", "once"),
                        "1 x a 200",
                        "2 x a 60",
                        "3 x a 10",
                        "4 y a 10"))
                .containsExactly("[1, x, a, 200, 1, 200]", "[2, x, a, 60, 2, 60]", "FILTERED", "[4, y, a, 10, 3, 70]");
    }

    @Test
    void aRowThatALaterStepFindsBadOrLateLeavesNoTraceInAReplyingStream() {
        RowStream counted = orders.keyBy("account")
                .lookBack()
                .allowedLateness(Duration.ofDays(1))
                .aggregate(sum("q").overRows(9).as("position"))
                .keyBy("id")
                .lookBack()
                .aggregate(count().over(Duration.ofSeconds(1)));
        LongField q = counted.schema().longField("q");

        assertThat(check(
                        counted.peek(row -> Objects.checkIndex(row.get(q), 500)),
                        "1000 x a 100",
                        "1002 x a 700",
                        "1 x a 5",
                        "1002 x a 100"))
                .containsExactly("[1000, x, a, 100, 100, 1]", "BAD", "LATE", "[1002, x, a, 100, 200, 1]");
    }

    @Test
    void aDeclinedRowNeitherRenewsNorEndsATimeToLive() {
        RowStream position =
                orders.keyBy("account").stateTtl(Duration.ofSeconds(10)).aggregate(sum("q").as("position"));
        LongField field = position.schema().longField("position");

        assertThat(check(
                        position.commitWhen(row -> row.get(field) <= 100),
                        "0 x a 60",
                        "8 x a 60",
                        "9 x b 500",
                        "11 x a 60",
                        "12 x b 1"))
                .containsExactly("[a, 60]", "[a, 120]", "[b, 500]", "[a, 60]", "[b, 1]");
    }

    @Test
    void aggregatesThatShareAStepAreNamedTogether() {
        RowStream both = orders.keyBy("account").aggregate(sum("q").as("position"), count().as("n"));

        assertThatThrownBy(() -> both.commitWhen(row -> true, "position"))
                .hasMessageContaining("compute 'position' in a step of its own");
        assertThatThrownBy(() -> orders.commitWhen(row -> true)).hasMessageContaining("no step before it keeps");
    }

    private List<String> check(RowStream results, String... rows) {
        results.reply();
        RowWriter answer = results.schema().newRow();
        List<String> answers = new ArrayList<>();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher publisher = job.publisher("orders");
            for (String row : rows) {
                String[] values = row.split(" ", -1);
                publisher
                        .row()
                        .set(ORDER.longField("second"), Long.parseLong(values[0]))
                        .set(ORDER.stringField("id"), values[1])
                        .set(ORDER.stringField("account"), values[2])
                        .set(ORDER.longField("q"), Long.parseLong(values[3]));
                Verdict verdict = publisher.check(answer);
                answers.add(
                        verdict == Verdict.ANSWERED ? answer.toMap().values().toString() : verdict.name());
            }
        }
        return answers;
    }
}
