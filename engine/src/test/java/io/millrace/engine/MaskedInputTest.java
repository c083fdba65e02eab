package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.tooling.JournalReader;
import io.millrace.operators.Aggregates;
import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.LongField;
import io.millrace.row.MaskKey;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskedInputTest {
    private static final MaskKey KEY = MaskKey.of("0123456789abcdef0123456789abcdef");
    private static final String CARD = "4111111111111111";
    private static final Schema PAYMENTS = Schema.builder()
            .masked("card")
            .firstDigits("bin", "card", 6)
            .lastDigits("last4", "card", 4)
            .int64("amount")
            .build();

    @Test
    void stepsGetTheTokenAndTheKeptDigits() {
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY);
        pipeline.input("in", PAYMENTS).to(row -> {});
        try (TestJob job = TestJob.start(pipeline)) {
            job.send("in", CARD, null, null, 5L)
                    .send("in", null, "411111", null, 6L)
                    .send("in", "123456789012", null, null, 7L);
            assertThat(job.drain("sink").stream()
                            .map(row -> new ArrayList<>(row.toMap().values())))
                    .containsExactly(
                            new ArrayList<>(Arrays.asList(KEY.token(CARD), "411111", "1111", 5L)),
                            new ArrayList<>(Arrays.asList(null, null, null, 6L)),
                            new ArrayList<>(Arrays.asList(KEY.token("123456789012"), null, null, 7L)));
        }
    }

    @TempDir
    Path folder;

    private static final MaskKey OTHER = MaskKey.of("another key that is long enough to be taken");
    private static final StringField NUMBER = PAYMENTS.stringField("card");
    private static final LongField AMOUNT = PAYMENTS.longField("amount");

    private final List<String> seen = Collections.synchronizedList(new ArrayList<>());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noWayOfPublishingLeavesTheValueInTheJournal(boolean staged) throws Exception {
        try (Job job =
                totals(PAYMENTS, KEY).start((staged ? JobOptions.staged() : JobOptions.inline()).journal(folder))) {
            Publisher publisher = job.publisher("in");
            for (int i = 0; i < 300; i++) {
                RowWriter row = publisher.row().set(NUMBER, CARD).set(AMOUNT, 1);
                publisher.publish();
                assertThat(row.get(NUMBER)).isEqualTo(CARD);
                publisher.publish(i);
            }
            RowBatch batch = publisher.newBatch(2);
            batch.add().set(NUMBER, CARD).set(AMOUNT, 1);
            batch.add(400).set(NUMBER, KEY.token(CARD)).set(AMOUNT, 1);
            publisher.publish(batch);
            job.checkpoint();

            assertThat(job.readState("total", CARD).toString())
                    .contains("602")
                    .isEqualTo(job.readState("total", KEY.token(CARD)).toString());
            assertThat(publisher.lastPosition()).hasValue(400);
        }
        assertThat(everyFile()).contains(KEY.token(CARD)).doesNotContain(CARD).doesNotContain("0123456789abcdef");
    }

    @Test
    void aRequestsIdThatHoldsTheValueIsMaskedToo() throws Exception {
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY).rememberRequests(Duration.ofHours(1));
        RowStream totals = pipeline.input("in", PAYMENTS)
                .keyBy("card")
                .aggregate(Aggregates.sum("amount").as("spent"));
        totals.reply();
        RowWriter answer = totals.schema().newRow();
        try (Job job = pipeline.start(JobOptions.inline().journal(folder))) {
            Publisher publisher = job.publisher("in");
            for (String id : List.of(CARD + "-1", CARD + "-2", "order-3", CARD + "-1")) {
                publisher.row().set(NUMBER, CARD).set(AMOUNT, 10);
                publisher.check(answer, id);
                seen.add(answer.toMap().get("spent") + " " + publisher.wasRepeat());
            }
        }
        assertThat(seen).containsExactly("10 false", "20 false", "30 false", "10 true");
        assertThat(everyFile()).contains("order-3").doesNotContain(CARD);

        Explanation why = Explainer.of(folder).request(CARD + "-2", pipeline);
        assertThat(why.sequence()).isEqualTo(2);
        assertThat(why.toString()).contains(KEY.token(CARD)).doesNotContain(CARD);
        assertThatThrownBy(() -> Explainer.of(folder).request(CARD + "-9", pipeline))
                .hasMessageContaining("had that request id")
                .hasMessageNotContaining(CARD);

        Pipeline other = Pipeline.named("p").maskKey(OTHER).rememberRequests(Duration.ofHours(1));
        other.input("in", PAYMENTS)
                .keyBy("card")
                .aggregate(Aggregates.sum("amount").as("spent"))
                .reply();
        assertThatThrownBy(() -> Explainer.of(folder).row(2, other))
                .hasMessageContaining("the mask key is not the one");
        assertThatThrownBy(() -> Replay.of(folder).verify(other)).hasMessageContaining("the mask key is not the one");
    }

    @Test
    void aSourcesBadRecordLeavesOnlyItsPlaceAndCause() throws Exception {
        Schema declared = Schema.builder()
                .field("card", FieldType.MASKED_STRING.keeping(new KeptDigits("last4", true, 4)))
                .int64("amount")
                .build();
        List<Map<String, @Nullable Object>> records = List.of(
                Map.of("card", "4111-1111-1111-1234", "amount", 5),
                Map.of("card", "5", "amount", CARD),
                Map.of("card", OTHER.token(CARD)),
                Map.of(CARD, 1));
        for (int start = 0; start < 2; start++) {
            Pipeline pipeline = Pipeline.named("p")
                    .maskKey(KEY)
                    .onBadRow(FailurePolicy.deadLetter(row -> seen.add(row.toString())));
            pipeline.input("in", Adapter.ofMaps(declared).source(records)).to(row -> seen.add(row.toString()));
            pipeline.start(JobOptions.staged().journal(folder)).awaitEnd();
        }

        assertThat(seen).hasSize(4);
        assertThat(seen.get(0)).endsWith("\"amount\":5,\"last4\":\"1234\"}");
        assertThat(seen.get(1)).contains("value 2: field 'amount' is BIGINT and can't hold its value");
        assertThat(seen.get(2)).contains("a token of another mask key");
        assertThat(seen + everyFile()).doesNotContain(CARD).doesNotContain("1111-");
    }

    @Test
    void aSourcesOwnExceptionLosesItsMessage() {
        Iterable<Map<String, @Nullable Object>> records = () -> Stream.of(CARD)
                .<Map<String, @Nullable Object>>map(text -> Map.of("amount", Integer.parseInt(text)))
                .iterator();
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY);
        pipeline.input("in", Adapter.ofMaps(PAYMENTS).source(records)).to(row -> {});

        assertThatThrownBy(() -> pipeline.start(JobOptions.staged()).awaitEnd())
                .hasMessageContaining("NumberFormatException")
                .satisfies(
                        failure -> assertThat(Throwables.getStackTrace(failure)).doesNotContain(CARD));
    }

    @Test
    void aCallsResultIsMasked() throws Exception {
        Schema ids = Schema.builder().int64("id").build();
        Pipeline pipeline =
                Pipeline.named("p").maskKey(KEY).onBadRow(FailurePolicy.deadLetter(row -> seen.add(row.toString())));
        pipeline.input("in", ids)
                .mapAsync(
                        PAYMENTS,
                        (row, out) -> row.get(ids.longField("id")) == 1
                                ? CompletableFuture.completedFuture(out.set(NUMBER, CARD))
                                : CompletableFuture.failedFuture(new IllegalStateException(CARD)),
                        1,
                        Duration.ofSeconds(30))
                .to(row -> seen.add(row.toString()));
        try (Job job = pipeline.start(JobOptions.staged().journal(folder))) {
            Publisher publisher = job.publisher("in");
            for (long id = 1; id <= 2; id++) {
                publisher.row().set(ids.longField("id"), id);
                publisher.publish();
            }
        }
        assertThat(seen).hasSize(2);
        assertThat(seen.get(0)).contains(KEY.token(CARD), "411111");
        assertThat(seen + everyFile()).doesNotContain(CARD);
    }

    @Test
    void aTablesChangesHaveMaskedKeysAndKeepUnchangedDigits() throws Exception {
        Schema schema = Changes.tableOf(PAYMENTS);
        Changes changes = Changes.of(schema).orElseThrow();
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY);
        pipeline.input("in", schema).to(row -> seen.add(row.toString()));
        try (Job job = pipeline.start(JobOptions.inline().journal(folder))) {
            Publisher publisher = job.publisher("in");
            changes.insert(publisher.row(), "[" + CARD + "]")
                    .set(schema.stringField("card"), CARD)
                    .set(schema.longField("amount"), 1);
            publisher.publish();
            changes.unchanged(changes.update(publisher.row(), "[" + CARD + "]"), schema.field("card"))
                    .set(schema.longField("amount"), 2);
            publisher.publish();
            changes.delete(publisher.row(), "[" + CARD + "]");
            publisher.publish();
        }
        assertThat(seen).hasSize(3).allSatisfy(row -> assertThat(row).contains(KEY.token(CARD), "411111"));
        assertThat(everyFile()).doesNotContain(CARD);
    }

    @Test
    void aJournalKeepsOneKeyAndAReplayNeedsNone() throws Exception {
        assertThatThrownBy(
                        () -> totals(PAYMENTS, null).start(JobOptions.inline().journal(folder)))
                .hasMessageContaining("field 'card' of 'in' is masked, and there is no mask key");
        runOnce(totals(PAYMENTS, KEY));

        assertThatThrownBy(() -> runOnce(totals(PAYMENTS, OTHER))).hasMessageContaining("the mask key is not the one");
        try (Job job = totals(PAYMENTS, KEY).start(JobOptions.inline().journal(folder))) {
            assertThatThrownBy(() -> job.update(totals(PAYMENTS, OTHER)))
                    .hasMessageContaining("the mask key is not the one");
            Schema more = Schema.builder()
                    .masked("card")
                    .firstDigits("bin", "card", 6)
                    .lastDigits("end", "card", 2)
                    .int64("amount")
                    .build();
            assertThatThrownBy(() -> job.update(totals(more, KEY)))
                    .hasMessageContaining("keeps digits of a masked field");
        }
        assertThat(Replay.of(folder)
                        .run((sink, row, delivery) -> {}, totals(PAYMENTS, null))
                        .rows())
                .isOne();
        JournalReader reader = JournalReader.of(folder);
        assertThat(reader.maskKeyCheck()).contains(KEY.checkValue());
        assertThat(reader.readState(totals(PAYMENTS, KEY).graph(), "total", CARD)
                        .toString())
                .contains("77")
                .isEqualTo(reader.readState(totals(PAYMENTS, null).graph(), "total", KEY.token(CARD))
                        .toString());
        assertThatThrownBy(() -> reader.readState(totals(PAYMENTS, OTHER).graph(), "total", CARD))
                .hasMessageContaining("the mask key is not the one");
        assertThatThrownBy(() -> reader.readState(totals(PAYMENTS, null).graph(), "total", OTHER.token(CARD)))
                .hasMessageContaining("another mask key");
    }

    @Test
    void aBackTestsTableIsMaskedWithTheJournalsKey() {
        Schema blocked = Schema.builder().masked("card").build();
        Source clear = Adapter.ofMaps(Schema.builder().string("card").build()).source(List.of(Map.of("card", CARD)));
        Function<MaskKey, Pipeline> joined = key -> {
            Pipeline pipeline = Pipeline.named("p").maskKey(key);
            RowStream table = pipeline.table("blocked", Adapter.ofMaps(blocked).source(List.of()));
            pipeline.input("in", PAYMENTS)
                    .keyBy("card")
                    .lookupJoin(table.keyBy("card"))
                    .combine()
                    .to(row -> {});
            return pipeline;
        };
        runOnce(joined.apply(KEY));
        Replay replay = Replay.of(folder).table("blocked", clear);

        assertThatThrownBy(() -> replay.backTest(joined.apply(OTHER), (sink, row, delivery) -> {}))
                .hasMessageContaining("the mask key is not the one");
        assertThat(replay.backTest(joined.apply(KEY), (sink, row, delivery) -> {})
                        .rows())
                .isOne();
    }

    @Test
    void aJournalsClearFieldCantBecomeMasked() {
        runOnce(totals(
                Schema.builder().string("card").int64("amount").string("pan").build(), KEY));

        assertThatThrownBy(() -> totals(PAYMENTS, KEY)
                        .start(JobOptions.inline()
                                .journal(JournalOptions.in(folder).rebuild().allowLoss())))
                .hasMessageContaining("field 'card' of 'in' is now masked")
                .hasMessageContaining("and then delete " + folder);
        assertThatThrownBy(() -> runOnce(totals(
                        Schema.builder()
                                .string("card")
                                .int64("amount")
                                .masked("renamed")
                                .build(),
                        KEY)))
                .hasMessageContaining("may hold its clear values");
        runOnce(totals(
                Schema.builder()
                        .string("card")
                        .int64("amount")
                        .string("pan")
                        .masked("email")
                        .build(),
                KEY));
    }

    @Test
    void aJournalsMaskedFieldStaysSo() {
        runOnce(totals(PAYMENTS, KEY));

        assertThatThrownBy(() -> runOnce(
                        totals(Schema.builder().string("card").int64("amount").build(), KEY)))
                .hasMessageContaining("is no longer masked");
        assertThatThrownBy(() -> runOnce(totals(
                        Schema.builder()
                                .masked("card")
                                .firstDigits("bin", "card", 4)
                                .int64("amount")
                                .build(),
                        KEY)))
                .hasMessageContaining("field 'bin' of 'in' would hold other digits");
    }

    @Test
    void aFunctionCantPutAClearValueIntoAMaskedField() {
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY).onBadRow(FailurePolicy.drop());
        pipeline.input("in", PAYMENTS)
                .map(PAYMENTS, (row, out) -> out.set(NUMBER, row.isNull(NUMBER) ? CARD : row.get(NUMBER)))
                .to(row -> {});
        TestJob job = TestJob.start(pipeline).send("in", CARD, null, null, 1);

        assertThatThrownBy(() -> job.send("in", null, null, null, 1))
                .hasMessageContaining("gave the masked field 'card' a clear value")
                .hasMessageNotContaining(CARD);
        assertThatThrownBy(job::close).isInstanceOf(JobFailedException.class);
    }

    @Test
    void javaRefusesWhatATokenCantGive() {
        Pipeline pipeline = Pipeline.named("p").maskKey(KEY);
        RowStream payments = pipeline.input("in", PAYMENTS);
        RowStream clear =
                pipeline.input("blocked", Schema.builder().string("card").build());

        assertThatThrownBy(() -> payments.keyBy("bin").aggregate(Aggregates.max("card")))
                .hasMessageContaining("can't take a masked field");
        assertThatThrownBy(() -> payments.union(clear)).hasMessageContaining("masked in one input");
        assertThatThrownBy(() ->
                        payments.keyBy("card").lookupJoin(clear.keyBy("card")).combine())
                .hasMessageContaining("a token matches no clear value");
        assertThatThrownBy(() -> pipeline.input("timed", PAYMENTS, EventTime.of("card")))
                .hasMessageContaining("a token is no time");
    }

    private static Pipeline totals(Schema schema, @Nullable MaskKey key) {
        Pipeline pipeline =
                key == null ? Pipeline.named("p") : Pipeline.named("p").maskKey(key);
        pipeline.input("in", schema)
                .keyBy("card")
                .aggregate(Aggregates.sum("amount").as("spent"))
                .named("total")
                .to(row -> {});
        return pipeline;
    }

    private void runOnce(Pipeline pipeline) {
        try (Job job = pipeline.start(JobOptions.inline().journal(folder))) {
            Publisher publisher = job.publisher("in");
            RowWriter row = publisher.row();
            row.set(row.schema().stringField("card"), CARD).set(row.schema().longField("amount"), 77);
            publisher.publish();
        }
    }

    /** Without zero bytes, so that UTF-16 reads as ASCII does. */
    private String everyFile() throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                for (byte unit : Files.readAllBytes(file)) {
                    if (unit != 0) {
                        all.append((char) unit);
                    }
                }
            }
        }
        return all.toString();
    }
}
