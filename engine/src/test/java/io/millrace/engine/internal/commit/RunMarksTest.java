package io.millrace.engine.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Source;
import io.millrace.engine.SourceOrigin;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunMarksTest {
    @ParameterizedTest
    @CsvSource({
        "a, x, a, x, true",
        "a, x, b, x, false",
        "'', x, '', x, true",
        "a, x, '', x, true",
        "'', x, a, x, true",
        "'', x, '', y, false",
        "a, x, '', y, false"
    })
    void aRunFindsThoseOverItsInputThatNoNameTellsFromIt(
            String earlier, String earlierInput, String job, String input, boolean finds) throws IOException {
        RunMarks run = run(job, input);
        Set<String> found = new HashSet<>(run.ofOwnRuns());
        found.addAll(run.ofUnknownRuns());
        found.retainAll(run(earlier, earlierInput).left());
        assertThat(!found.isEmpty()).isEqualTo(finds);
    }

    private static RunMarks run(String job, String place) {
        return new RunMarks(
                job,
                List.of(new Source() {
                    @Override
                    public Schema schema() {
                        return Schema.builder().int64("n").build();
                    }

                    @Override
                    public boolean next(RowWriter row) {
                        return false;
                    }

                    @Override
                    public void close() {}

                    @Override
                    public long position() {
                        return 0;
                    }

                    @Override
                    public String describe(long position) {
                        return place;
                    }

                    @Override
                    public Optional<SourceOrigin> origin() {
                        return Optional.of(new SourceOrigin(place, "", true));
                    }
                }),
                Optional.empty());
    }
}
