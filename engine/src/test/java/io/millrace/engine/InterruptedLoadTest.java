package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table whose source can only start over, as a database's query does, and that loses its row 1 meanwhile. */
class InterruptedLoadTest {
    private static final Schema ROW = Schema.builder().int64("id").build();
    private static final LongField ID = ROW.longField("id");

    private final List<Long> found = new ArrayList<>();

    @TempDir
    Path journal;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOutageLeavesNoDeletedRow(boolean isStaged) {
        JobOptions options = (isStaged ? JobOptions.staged() : JobOptions.inline()).journal(journal);
        assertThat(lookUp(pipeline(false, 1L, 2L, new UnavailableException("away", null), 2L, 3L), options))
                .containsExactly(2L, 3L);
        assertThat(lookUp(pipeline(false), options)).containsExactly(2L, 3L);
    }

    @Test
    void aRestartLeavesNoDeletedRow() {
        JobOptions options = JobOptions.inline().journal(journal);
        assertThatThrownBy(() -> pipeline(false, 1L, 2L, new IOException("cut off"))
                        .start(options)
                        .awaitEnd())
                .hasMessageContaining("cut off");
        assertThat(lookUp(pipeline(false, 2L, 3L), options)).containsExactly(2L, 3L);
    }

    @Test
    void aStepThatCantForgetStopsTheJobAndItsRestartTakesConsent() {
        JobOptions options = JobOptions.inline().journal(journal);
        assertThatThrownBy(() -> pipeline(true, 1L, new UnavailableException("away", null), 2L)
                        .start(options)
                        .awaitEnd())
                .hasMessageContainingAll("away", "'copy' can't take back");
        assertThatThrownBy(() -> pipeline(true, 2L).start(options))
                .hasMessageContainingAll("'copy' can't take back", "new journal");
        assertThat(lookUp(
                        pipeline(true, 2L),
                        JobOptions.inline().journal(JournalOptions.in(journal).allowLoss())))
                .containsExactly(2L);
    }

    private List<Long> lookUp(Pipeline pipeline, JobOptions options) {
        found.clear();
        try (Job job = pipeline.start(options)) {
            Publisher publisher = job.publisher("probes");
            for (long id = 1; id <= 3; id++) {
                publisher.row().set(ID, id);
                publisher.publish();
            }
        }
        return found;
    }

    /** The source gives each id, and throws each exception. */
    private Pipeline pipeline(boolean isCopied, Object... script) {
        Iterator<Object> steps = List.of(script).iterator();
        Pipeline pipeline = Pipeline.named("load");
        RowStream table = pipeline.table("table", new Source() {
            @Override
            public Schema schema() {
                return ROW;
            }

            @Override
            public boolean next(RowWriter row) throws IOException {
                Object step = steps.hasNext() ? steps.next() : null;
                if (step instanceof IOException failure) {
                    throw failure;
                }
                row.setValue(ID, step);
                return step != null;
            }

            @Override
            public boolean resumeAfter(long position) {
                return true;
            }

            @Override
            public String describe(long position) {
                return "a row";
            }

            @Override
            public long position() {
                return 1;
            }

            @Override
            public void close() {}

            @Override
            public boolean startsOver() {
                return true;
            }
        });
        if (isCopied) {
            table.to("copy", row -> {});
        }
        pipeline.input("probes", ROW)
                .keyBy("id")
                .lookupJoin(table.keyBy("id"))
                .combine(ROW, (left, right, out) -> out.set(ID, right.get(ID)))
                .to("found", row -> found.add(row.get(ID)));
        return pipeline;
    }
}
