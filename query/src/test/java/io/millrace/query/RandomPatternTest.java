package io.millrace.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EventTime;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.RowStream;
import io.millrace.patternreference.PatternAnswer;
import io.millrace.patternreference.PatternCase;
import io.millrace.patternreference.PatternRow;
import io.millrace.row.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random patterns in SQL against backtracking, in real jobs whose rows come out of order. */
class RandomPatternTest {
    private static final int QUERIES_OF_JOB = 25;
    private static final Schema ROW =
            Schema.builder().string("k").int64("id").timestamp("ts").int64("x").build();

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 3", "3, 1", "4, 3"})
    void givesWhatBacktrackingDoes(int seed, int partitions) {
        Random random = new Random(seed);
        List<PatternRow> rows = PatternRow.stream(random, 12, 12);
        Pipeline pipeline = Pipeline.named("patterns");
        RowStream input = pipeline.input("t", ROW, EventTime.of("ts").outOfOrderBy(Duration.ofSeconds(4)));
        Map<PatternCase, List<List<Object>>> results = new LinkedHashMap<>();
        while (results.size() < QUERIES_OF_JOB) {
            PatternCase query = PatternCase.any(random, true);
            if (PatternAnswer.of(query, rows)
                            .filter(answer ->
                                    answer.badSkips() == 0 && !answer.rows().isEmpty())
                            .isPresent()
                    && query.after() != PatternCase.After.TO_FIRST) {
                List<List<Object>> own = new ArrayList<>();
                results.put(query, own);
                Query.parse(query.sql())
                        .partitions(partitions)
                        .addTo(pipeline, Inputs.none().stream("t", input))
                        .to(row -> own.add(
                                row.schema().fields().stream().map(row::value).toList()));
            }
        }

        try (Job job = pipeline.start(partitions == 1 ? JobOptions.inline() : JobOptions.staged())) {
            Publisher publisher = job.publisher("t");
            // Each three seconds come backwards, and rows of one second in their order.
            for (PatternRow row : rows.stream()
                    .sorted(Comparator.comparing(each -> each.second() / 3 * 6 - each.second() % 3))
                    .toList()) {
                Queries.fill(publisher.row(), row.key(), row.id(), Queries.second(row.second()), row.x());
                publisher.publish();
            }
        }

        results.forEach((query, given) -> assertThat(PatternAnswer.sorted(given))
                .as(query.sql())
                .isEqualTo(PatternAnswer.of(query, rows).orElseThrow().rows()));
    }
}
