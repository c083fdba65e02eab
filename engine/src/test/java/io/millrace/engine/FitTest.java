package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.internal.durable.UpgradeCheck;
import io.millrace.engine.internal.fluent.GraphStream;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.journal.internal.JournalFolder;
import io.millrace.operators.Aggregate;
import io.millrace.operators.Aggregates;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.agrona.IoUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link UpgradeCheck} foretells is what a start then meets. */
class FitTest {
    @TempDir
    Path journal;

    private record Built(Pipeline pipeline, Graph graph) {}

    private static Built built(String input, Schema schema, Consumer<RowStream> steps) {
        Pipeline pipeline = Pipeline.named("fit");
        RowStream in = pipeline.input(input, schema);
        steps.accept(in);
        return new Built(pipeline, GraphStream.of(in).graph());
    }

    private static Built totals(Aggregate aggregate) {
        return built("in", Events.SCHEMA, in -> total(in, aggregate));
    }

    private static void total(RowStream in, Aggregate aggregate) {
        in.keyBy("key").aggregate(aggregate.as("x")).named("total").to("out", row -> {});
    }

    private UpgradeCheck fit(Built built) {
        return UpgradeCheck.of(journal, built.graph);
    }

    private void run(Built built, JournalOptions options) {
        try (Job job = built.pipeline.start(JobOptions.staged().journal(options))) {
            Events.publish(job.publisher("in"), "a@1");
        }
    }

    private void run(Built built) {
        run(built, JournalOptions.in(journal));
    }

    @Test
    void aFolderThatIsNoJournalFitsEverythingAndStaysEmpty() {
        assertThat(fit(totals(Aggregates.count())))
                .isEqualTo(new UpgradeCheck(
                        false, Optional.empty(), Map.of(), List.of(), true, List.of(), List.of(), false));
        assertThat(UpgradeCheck.lastOf(journal)).isEmpty();
        assertThat(journal).isEmptyDirectory();
    }

    @Test
    void aChangedStepIsFoundWhileTheOldJobRunsAndAfterItWithTheStartsOwnWords() throws IOException {
        Built maxima = totals(Aggregates.max("value"));
        try (Job job = totals(Aggregates.sum("value"))
                .pipeline
                .start(JobOptions.inline().journal(journal))) {
            Events.publish(job.publisher("in"), "a@1");
            assertThat(fit(totals(Aggregates.sum("value"))).isSame()).isTrue();
            assertThat(fit(maxima).misfits()).containsOnlyKeys("total");
            assertThat(fit(maxima).hasTail()).isTrue();
        }
        Map<Path, Integer> before = Disks.contentOf(journal);

        UpgradeCheck fit = fit(maxima);

        assertThat(Disks.contentOf(journal)).isEqualTo(before);
        assertThat(List.of(fit.isSame(), fit.isWhole(), fit.hasTail())).containsExactly(false, true, false);
        assertThat(fit.unreadable()).isEmpty();
        assertThatThrownBy(() -> run(maxima)).hasMessageContaining(fit.misfits().get("total"));
        run(maxima, JournalOptions.in(journal).dropStateOf("total"));
        assertThat(fit(maxima).isSame()).isTrue();
        assertThat(fit(maxima).misfits()).isEmpty();
        assertThat(UpgradeCheck.lastOf(journal).orElseThrow().steps().get(0).definition())
                .contains("max(value)");
    }

    @Test
    void aNewStepStartsEmptyAndASinkWithOtherColumnsIsNamed() {
        run(built("in", Events.SCHEMA, in -> {
            in.to("out", row -> {});
            in.to("raw", row -> {});
        }));
        Built next = built("in", Events.SCHEMA, in -> {
            total(in, Aggregates.count());
            in.to("raw", row -> {});
        });

        UpgradeCheck fit = fit(next);

        assertThat(fit.emptySteps()).containsExactly("total");
        assertThat(fit.reshapedSinks()).containsExactly("out");
        assertThat(fit.misfits()).isEmpty();
        run(next);
        assertThat(fit(next).emptySteps()).isEmpty();
    }

    @Test
    void aLostInputOrAnotherTypeMakesTheEntriesUnreadable() {
        run(built("in", Events.SCHEMA, in -> in.to(row -> {})));

        for (Built next : List.of(
                built("other", Events.SCHEMA, in -> in.to(row -> {})),
                built("in", Schema.builder().float64("value").build(), in -> in.to(row -> {})))) {
            assertThatThrownBy(() -> run(next))
                    .hasMessage(fit(next).unreadable().orElseThrow());
        }
    }

    @Test
    void aClashInTheRowsThatAStepKeepsIsAMisfit() {
        run(keeping(Schema.builder().int64("x").build()));
        Built clashing = keeping(Schema.builder().string("x").build());

        assertThat(fit(keeping(Schema.builder().int64("x").bool("y").build())).misfits())
                .isEmpty();
        assertThat(fit(clashing).misfits().get("reduce")).contains("the field 'x' was BIGINT and is now STRING");
        assertThatThrownBy(() -> run(clashing))
                .hasMessageContaining(fit(clashing).misfits().get("reduce"));
    }

    @Test
    void aJournalThatHasLostItsFirstEntriesIsNotWhole() throws IOException {
        Built counts = totals(Aggregates.count());
        run(counts);
        run(counts);
        run(counts);
        IoUtil.delete(JournalFolder.open(journal).segmentFile(1).getParent().toFile(), false);

        assertThat(fit(counts).isWhole()).isFalse();
        assertThatThrownBy(() -> run(counts, JournalOptions.in(journal).rebuild()))
                .hasMessageContaining("a rebuild needs every entry");
    }

    private static Built keeping(Schema kept) {
        return built(
                "in",
                Events.SCHEMA,
                in -> in.keyBy("key").reduce(kept, (previous, row, next) -> {}).to(row -> {}));
    }
}
