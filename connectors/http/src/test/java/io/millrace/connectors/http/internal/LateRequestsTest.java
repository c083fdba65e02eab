package io.millrace.connectors.http.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LateRequestsTest {
    private final List<String> repeated = new ArrayList<>();
    private long nowMs;
    private final LateRequests late = new LateRequests(() -> Instant.ofEpochMilli(nowMs), false, true);

    @Test
    void onlyLaterStatesAreRepeatedAndOnlyWhileTheRequestCanLand() throws Exception {
        late.watch(OpenRequest.LOST, List.of(document("a", "1"), document("b", "1"), document("c", "1")));
        // An outage of any length doesn't count.
        nowMs = 5 * LateRequests.WATCH_MS;
        long endMs = nowMs + LateRequests.WATCH_MS;
        late.onStored(List.of(document("a", "1"), document("b", "2"), document("c", "2"), document("d", "1")));
        late.onStored(List.of(document("b", "1"), document("c", null), document("d", "2")));
        runOut();
        assertThat(repeated).hasSizeBetween(40, 50).containsOnly("b=1 c=null");
        assertThat(nowMs).isBetween(endMs, endMs + 30_000);
    }

    @Test
    void aWatchOutlastsAnOutageAtItsEnd() throws Exception {
        late.watch(OpenRequest.LOST, List.of(document("a", "1")));
        late.onStored(List.of(document("a", "2")));
        late.repeatIfDue(this::note);
        nowMs += 2 * LateRequests.WATCH_MS;
        assertThat(late.repeatIfDue(documents -> {
                    throw new UnavailableException("away", null);
                }))
                .isPresent();
        runOut();
        assertThat(repeated).containsExactly("a=2");
    }

    @Test
    void afterACrashEachKeyOfTheFirstBatchMayHaveAnyOfItsRowsOnItsWay() throws Exception {
        late.resume(MissingNode.getInstance());
        List.of(document("a", "1"), document("b", "1"), document("a", "2")).forEach(late::onRow);
        late.onStored(List.of(document("a", "2"), document("b", "1")));
        runOut();
        assertThat(repeated).containsOnly("a=2");
        assertThat(nowMs).isBetween(LateRequests.AFTER_CRASH_MS, LateRequests.AFTER_CRASH_MS + 30_000);
    }

    @Test
    void aRunThatClosedWithNothingOpenLeavesNothingToDo() throws Exception {
        late.resume(late.saved());
        List.of(document("a", "1"), document("a", "2")).forEach(late::onRow);
        late.onStored(List.of(document("a", "2")));
        assertThat(late.repeatIfDue(this::note)).isEmpty();
        assertThat(late.finish(this::note)).isEmpty();
        assertThat(repeated).isEmpty();
    }

    private void runOut() throws IOException {
        for (Optional<Duration> pause = late.repeatIfDue(this::note);
                pause.isPresent();
                pause = late.repeatIfDue(this::note)) {
            nowMs += pause.get().toMillis();
        }
    }

    private void note(Collection<Document> documents) {
        repeated.add(
                documents.stream().map(each -> each.id() + "=" + each.json()).collect(Collectors.joining(" ")));
    }

    private static Document document(String id, String json) {
        return new Document(id, json);
    }
}
