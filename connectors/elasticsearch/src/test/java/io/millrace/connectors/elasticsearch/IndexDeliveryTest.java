package io.millrace.connectors.elasticsearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.files.FileSources;
import io.millrace.connectors.files.ReadOptions;
import io.millrace.engine.Changes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.row.Schema;
import io.millrace.testservers.HttpFront;
import io.millrace.testservers.HttpFront.Answer;
import io.millrace.testservers.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexDeliveryTest extends WithSearchServer {
    private enum Fault {
        BUSY,
        SHED_ITEM,
        LOST_ANSWER,
        LOST_ANSWER_TO_POSITION;

        boolean fits(HttpFront.Call call) {
            return switch (this) {
                case BUSY, LOST_ANSWER -> call.path().contains("_bulk");
                case SHED_ITEM ->
                    call.body().startsWith("{\"index\"") && call.body().lines().count() > 2;
                case LOST_ANSWER_TO_POSITION -> call.method().equals("PUT");
            };
        }

        Answer answer(HttpFront front, HttpFront.Call call) throws Exception {
            if (this == BUSY) {
                return new Answer(
                        429, "{\"error\":{\"type\":\"circuit_breaking_exception\",\"reason\":\"Data too large\"}}");
            }
            if (this == SHED_ITEM) {
                String shed =
                        "{\"index\":{\"status\":429,\"error\":{\"type\":\"rejected_execution_exception\",\"reason\":\"queue is full\"}}},";
                return new Answer(
                        200,
                        front.pass(call.withBody(call.body().split("\n", 3)[2]))
                                .body()
                                .replaceFirst("\\[", "[" + shed));
            }
            front.pass(call);
            return new Answer(0, "");
        }
    }

    @Test
    void aLaterRunReplacesItsKeysAndLeavesOtherRunsRows() throws Exception {
        write(output().key("k"), PAIR, journaled(), "a", 1, "b", 2, "a", 3);
        write(output().key("k"), PAIR, JobOptions.inline().journal(folder.resolve("new")), "a", 4);
        write(output().key("k"), PAIR, "b", 5);
        assertThat(pairs()).isEqualTo(Map.of("a", 4L, "b", 5L));
        write(output().key("k"), PAIR, journaled(), "b", 6);
        assertThat(pairs()).isEqualTo(Map.of("a", 4L, "b", 6L));

        write(output(), PAIR, "c", 7);
        write(output(), PAIR, "c", 8);
        write(output(), PAIR, JobOptions.inline().journal(folder.resolve("one")), "c", 9);
        write(output(), PAIR, JobOptions.inline().journal(folder.resolve("two")), "c", 10);
        assertThat(pairs().values()).containsExactlyInAnyOrder(4L, 6L, 7L, 8L, 9L, 10L);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aNewJournalOverTheSameFileIsRefusedUnlessTheIndexIsEmpty() throws Exception {
        Path file = Files.writeString(folder.resolve("in.csv"), "n\n1\n2\n");
        copy(file, "first");
        assertThatThrownBy(() -> copy(file, "second"))
                .hasMessageContaining("the index " + index + " has rows that an earlier run");

        for (String id : server.documents(index).keySet()) {
            call("DELETE", "/" + index + "/_doc/" + id, "");
        }
        copy(file, "third");
        assertThat(numbers()).containsExactly(1L, 2L);
    }

    @Test
    void aMirrorThatStartsFromNothingIsRefusedAFilledIndexUnlessItMerges() throws Exception {
        write(output().key("k"), PAIR, "a", 1);

        assertThatThrownBy(() -> write(output().key("k"), CHANGES, journaled()))
                .hasMessageContaining("the index " + index + " has rows already");
        write(output().key("k").merge(), CHANGES);
        call("DELETE", "/" + index + "/_doc/a", "");
        write(output().key("k"), CHANGES, journaled());
    }

    @Test
    void aTableIsMirroredThroughLostAnswersShedItemsAndAKillOfTheServer() throws Exception {
        call("PUT", "/" + index, "{'settings':{'gc_deletes':'0s','number_of_shards':2}}");
        Map<String, Long> table = new HashMap<>();
        SplittableRandom random = new SplittableRandom(1);
        try (HttpFront front = HttpFront.before(server.url())) {
            for (Fault fault : Fault.values()) {
                try (Job job = start(through(front).key("k"), CHANGES, journaled())) {
                    AtomicBoolean hasStruck = new AtomicBoolean();
                    front.answerBy(call -> fault.fits(call) && !hasStruck.getAndSet(true)
                            ? fault.answer(front, call)
                            : front.pass(call));
                    Servers.await("the fault has struck", () -> {
                        change(job, table, random, 100);
                        return hasStruck.get();
                    });
                }
                assertThat(pairs()).as("after " + fault).isEqualTo(table);
            }
        }
        try (Job job = start(output().key("k"), CHANGES, journaled())) {
            change(job, table, random, 200);
            server.kill();
            change(job, table, random, 200);
            server.restart();
        }
        assertThat(pairs()).isEqualTo(table);
        assertThat(warnings).isNotEmpty().noneMatch(warning -> warning.contains("no record"));
    }

    @Test
    void aBatchWithNoPositionIsWrittenOverAfterARestart() throws Exception {
        write(output(), N, journaled(), 1);
        try (HttpFront front = HttpFront.before(server.url())) {
            Job job = start(through(front), N, journaled());
            front.answerBy(call -> call.method().equals("PUT") ? new Answer(403, "") : front.pass(call));
            publish(job, N, 2);
            assertThatThrownBy(job::awaitEnd).hasMessageContainingAll("millrace-positions", "what the login may do");
        }
        assertThat(numbers()).containsExactly(1L, 2L);
        write(output(), N, journaled(), 3);

        assertThat(numbers()).containsExactly(1L, 2L, 3L);
        assertThat(server.documents(index).keySet()).allMatch(id -> id.matches("\\p{XDigit}{16}-[123]"));
    }

    @Test
    void aRequestThatArrivesLateUndoesNothing() throws Exception {
        try (HttpFront front = HttpFront.before(server.url())) {
            AtomicReference<HttpFront.Call> held = new AtomicReference<>();
            front.answerBy(call -> call.path().contains("_bulk") && held.compareAndSet(null, call)
                    ? new Answer(504, "")
                    : front.pass(call));
            write(through(front).key("k"), PAIR, journaled(), "a", 1);
            write(output().key("k"), PAIR, journaled(), "a", 2);

            assertThat(front.pass(held.get()).body()).contains("version_conflict");
        }
        assertThat(pairs()).isEqualTo(Map.of("a", 2L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDocumentThatALateRequestBringsBackIsDeletedAgain(boolean merges) throws Exception {
        call("PUT", "/" + index, "{'settings':{'gc_deletes':'0s'}}");
        Changes changes = Changes.of(CHANGES).orElseThrow();
        try (HttpFront front = HttpFront.before(server.url())) {
            AtomicReference<HttpFront.Call> held = new AtomicReference<>();
            front.answerBy(call -> call.path().contains("_bulk") && held.compareAndSet(null, call)
                    ? new Answer(504, "")
                    : front.pass(call));
            ElasticsearchOutput keyed =
                    merges ? through(front).key("k").merge() : through(front).key("k");
            try (Job job = start(keyed, CHANGES, journaled())) {
                Publisher publisher = job.publisher("in");
                changes.insert(
                        publisher.row().set(CHANGES.stringField("k"), "a").set(CHANGES.longField("v"), 1), "a");
                publisher.publish();
                Servers.await("it is stored", () -> !pairs().isEmpty());
                changes.delete(publisher.row(), "a");
                publisher.publish();
                Servers.await("it is deleted", () -> pairs().isEmpty());
                Servers.await("it is back", () -> front.pass(held.get()).body().contains("201"));
                Servers.await("it is deleted again", () -> pairs().isEmpty());
            }
            assertThat(warnings).anyMatch(warning -> warning.contains("start the job again on its journal"));
            Servers.await("it is back", () -> front.pass(held.get()).body().contains("201"));
            write(keyed, CHANGES, journaled());
            assertThat(pairs()).isEmpty();
            if (merges) {
                call("PUT", "/" + index + "/_doc/a", "{'theirs':1}");
                write(keyed, CHANGES, journaled());
                assertThat(sources()).containsExactly("{'theirs':1}");
            }
        }
    }

    @Test
    void aLateRequestFromBeforeTheClockWasSetBackIsWrittenOver() throws Exception {
        try (HttpFront front = HttpFront.before(server.url())) {
            AtomicReference<HttpFront.Call> held = new AtomicReference<>();
            front.answerBy(call -> call.path().contains("_bulk") && held.compareAndSet(null, call)
                    ? new Answer(504, "")
                    : front.pass(call));
            write(through(front).key("k"), PAIR, journaled(), "a", 1);
            try (Job job = start(output().key("k"), PAIR, journaled())) {
                publish(job, PAIR, "a", 2);
                Servers.await("it is stored", () -> pairs().equals(Map.of("a", 2L)));
                long inAnHourUs = Instant.now().plusSeconds(3600).toEpochMilli() * 1000;
                assertThat(front.pass(held.get()
                                        .withBody(held.get()
                                                .body()
                                                .replaceFirst("\"version\":\\d+", "\"version\":" + inAnHourUs)))
                                .body())
                        .doesNotContain("error");
            }
        }
        assertThat(pairs()).isEqualTo(Map.of("a", 2L));
    }

    @Test
    void aMergeKeepsOtherFieldsThroughARaceAndALateRequest() throws Exception {
        call("PUT", "/" + index + "/_doc/a", "{'v':0}");
        try (HttpFront front = HttpFront.before(server.url())) {
            AtomicReference<HttpFront.Call> first = new AtomicReference<>();
            front.answerBy(call -> {
                if (call.path().contains("_bulk") && first.compareAndSet(null, call)) {
                    call("PUT", "/" + index + "/_doc/a", "{'v':0,'theirs':12345678901234567890.10}");
                }
                return front.pass(call);
            });
            write(through(front).key("k").merge(), PAIR, "a", 1, "b", 2);
            assertThat(sources())
                    .containsExactly("{'v':1,'theirs':12345678901234567890.10,'k':'a'}", "{'k':'b','v':2}");
            write(output().key("k").merge(), PAIR, "a", 3, "b", 4);
            front.pass(first.get());
        }
        assertThat(pairs()).isEqualTo(Map.of("a", 3L, "b", 4L));
        call("POST", "/" + index + "/_bulk", "{'delete':{'_id':'a'}}\n{'delete':{'_id':'b'}}\n");
        Map<String, Long> table = new HashMap<>();
        SplittableRandom random = new SplittableRandom(2);
        for (int i = 0; i < 2; i++) {
            try (Job job = start(output().key("k").merge(), CHANGES, journaled())) {
                change(job, table, random, 100);
            }
        }
        assertThat(pairs()).isEqualTo(table);
    }

    @Test
    void anotherWritersVersionIsOvertakenWithAWarningOrRefused() throws Exception {
        long inAnHourUs = Instant.now().plusSeconds(3600).toEpochMilli() * 1000;
        call("PUT", "/" + index + "/_doc/a?version_type=external&version=" + inAnHourUs, "{'v':0}");
        call("PUT", "/" + index + "/_doc/b?version_type=external&version=" + Long.MAX_VALUE, "{'v':0}");

        write(output().key("k"), PAIR, "a", 1);
        assertThat(warnings).anyMatch(warning -> warning.contains("the document 'a' has a later version"));
        assertThatThrownBy(() -> write(output().key("k"), PAIR, "b", 1))
                .hasMessageContaining("which another program has given it");
        assertThat(pairs()).isEqualTo(Map.of("a", 1L, "b", 0L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRefusedRowIsFoundAndCanBeSkipped(boolean isKeyed) throws Exception {
        call("PUT", "/" + index, "{'mappings':{'properties':{'v':{'type':'byte'}}}}");
        ElasticsearchOutput output = isKeyed ? output().key("k") : output();
        assertThatThrownBy(() -> write(output, PAIR, journaled(), "a", 1, "b", 2, "c", 3, "b", 400, "a", 5, "d", 6))
                .hasMessageContainingAll("at sequence 4", "out of range for a byte");
        assertThat(pairs().values()).contains(2L, 3L);

        write(
                output,
                PAIR,
                JobOptions.inline()
                        .journal(JournalOptions.in(folder.resolve("journal")).skipOutput("out", 4)));
        assertThat(pairs().values())
                .containsExactlyInAnyOrderElementsOf(isKeyed ? List.of(5L, 2L, 3L, 6L) : List.of(1L, 2L, 3L, 5L, 6L));
    }

    /** The server takes 1 MB in a request, and answers 429 to what is over 600 kB. */
    @Test
    void aBatchThatIsTooLargeIsSplit() throws Exception {
        Schema wide = Schema.builder().int64("n").bytes("pad").build();
        Object[] values = LongStream.range(0, 200)
                .boxed()
                .flatMap(n -> Stream.of(n, new byte[9000]))
                .toArray();
        write(output(), wide, journaled(), values);
        assertThat(numbers()).isEqualTo(LongStream.range(0, 200).boxed().toList());

        assertThatThrownBy(() -> write(output(), wide, 200, new byte[900_000]))
                .hasMessageContaining("too large for a request");
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "write", "read_only_allow_delete"})
    void anIndexThatTakesNoWritesIsWaitedFor(String block) throws Exception {
        try (HttpFront front = HttpFront.before(server.url());
                Job job = start(through(front), N, journaled())) {
            // It begins after the sink has looked, so that the items say it first.
            AtomicBoolean isBlocked = new AtomicBoolean();
            front.answerBy(call -> {
                if (call.path().contains("_bulk") && !isBlocked.getAndSet(true)) {
                    block(block, true);
                }
                return front.pass(call);
            });
            publish(job, N, 1);
            awaitRetry(job);
            assertThatThrownBy(() -> write(output(), N))
                    .hasMessageContaining(block.equals("close") ? "is closed" : "is read-only");
            block(block, false);
        }
        assertThat(numbers()).containsExactly(1L);
    }

    @Test
    void anIndexThatWasDeletedIsNoticed() throws Exception {
        write(output(), N, journaled(), 1);
        call("DELETE", "/" + index, "");
        Job job = start(output(), N, journaled());
        assertThat(warnings).singleElement().asString().contains("has no record of that");

        call("DELETE", "/" + index, "");
        publish(job, N, 2);
        assertThatThrownBy(job::awaitEnd).hasMessageContaining("was deleted, restored or replaced");
        write(output(), N, journaled());
        assertThat(numbers()).containsExactly(2L);
    }

    @Test
    void anIndexThatWasRestoredIsNoticed() throws Exception {
        String repository = "/_snapshot/" + index;
        write(output(), N, journaled(), 1);
        call("PUT", repository, "{'type':'fs','settings':{'location':'snapshots'}}");
        call("PUT", repository + "/old?wait_for_completion=true", "{'indices':'" + index + "'}");
        write(output(), N, journaled(), 2);
        assertThat(warnings).isEmpty();

        block("close", true);
        call("POST", repository + "/old/_restore?wait_for_completion=true", "");
        write(output(), N, journaled());
        assertThat(warnings).singleElement().asString().contains("has no record of that");
    }

    @Test
    void twoJobsOnCopiesOfOneJournalDoNotBothGoOn() throws Exception {
        write(output(), N, journaled(), 1);
        try (Stream<Path> files = Files.walk(folder.resolve("journal"))) {
            for (Path file : files.toList()) {
                Files.copy(
                        file,
                        folder.resolve("copy").resolve(folder.resolve("journal").relativize(file)));
            }
        }
        Job job = start(output(), N, journaled());
        write(output(), N, JobOptions.inline().journal(folder.resolve("copy")), 2, 3);
        publish(job, N, 2);

        assertThatThrownBy(job::awaitEnd).hasMessageContaining("another job writes from a copy of this journal");
    }

    private void block(String block, boolean isOn) throws Exception {
        if (block.equals("close")) {
            call("POST", "/" + index + (isOn ? "/_close" : "/_open"), "");
        } else {
            call("PUT", "/" + index + "/_settings", "{'index.blocks." + block + "':" + isOn + "}");
        }
    }

    private void copy(Path file, String journal) throws Exception {
        Pipeline pipeline = Pipeline.named("copy");
        pipeline.input("in", FileSources.open(file, ReadOptions.defaults())).to("out", output().sink());
        try (Job job = pipeline.start(JobOptions.staged().journal(folder.resolve(journal)))) {
            job.awaitEnd();
        }
    }
}
