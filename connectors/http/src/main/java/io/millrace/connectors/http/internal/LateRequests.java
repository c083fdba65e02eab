package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.UnavailableException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what a request of unknown outcome could undo if the server carried it out late: the later states of its documents. Those are due again and
 * again, until it has been answered or is too old to be on its way. One thread at a time owns it.
 */
final class LateRequests {
    /** Linux goes on sending what was written to a connection for about 15 minutes, and a server may then queue it. */
    static final long WATCH_MS = TimeUnit.MINUTES.toMillis(20);

    /** A run that was cut off has only its last request in the server's queue, since its machine had closed the connection before this run began. */
    static final long AFTER_CRASH_MS = TimeUnit.MINUTES.toMillis(2);

    /** That request was of the batch after the stored position, and no batch has more rows. */
    static final int MAX_BATCH_ROWS = 1 << 18;

    private static final long FIRST_PAUSE_MS = 500;

    /** Within an index's usual gc_deletes, so that it never forgets the version of a delete that is repeated. */
    private static final long MAX_PAUSE_MS = 30_000;

    private static final long NOT_YET = Long.MAX_VALUE;

    // The members of a note.
    private static final String UNTIL = "until";
    private static final String SENT = "sent";
    private static final String LATER = "later";

    /** No row gives it, so each counts as a change. */
    private static final String UNKNOWN = "";

    private final InstantSource clock;
    private final boolean hasVersions;
    private final boolean hasKey;
    private final List<Watch> watches = new ArrayList<>();
    private @Nullable Watch afterCrash;
    private long pauseMs = FIRST_PAUSE_MS;
    private long dueMs = NOT_YET;

    private static final class Watch {
        final OpenRequest request;
        final Origin origin;
        final Map<String, Document> sent = new LinkedHashMap<>();
        final Map<String, Document> later = new LinkedHashMap<>();

        /** It counts from when the server takes writes again, since one that stands still keeps its queue. */
        long untilMs = NOT_YET;

        Watch(OpenRequest request, Origin origin) {
            this.request = request;
            this.origin = origin;
        }

        void follow(Document document) {
            Document first = sent.get(document.id());
            if (first != null && (later.containsKey(document.id()) || !Objects.equals(first.json(), document.json()))) {
                later.put(document.id(), document);
            }
        }

        void add(Document document) {
            follow(document);
            sent.putIfAbsent(document.id(), document);
        }
    }

    /** An earlier run's versions may be higher than this one's, if the clock has been set back. */
    private enum Origin {
        THIS_RUN,
        CLOSED_RUN,
        CRASHED_RUN
    }

    /** With no key, an id has only one document ever. */
    LateRequests(InstantSource clock, boolean hasVersions, boolean hasKey) {
        this.clock = clock;
        this.hasVersions = hasVersions;
        this.hasKey = hasKey;
    }

    void watch(OpenRequest request, List<Document> documents) {
        if (!hasKey) {
            request.abandon();
            return;
        }
        // The attempts of one outage share a watch.
        Watch watch = watches.stream()
                .filter(each ->
                        each.request.equals(request) && each.origin == Origin.THIS_RUN && each.untilMs == NOT_YET)
                .findFirst()
                .orElseGet(() -> start(request, Origin.THIS_RUN));
        documents.forEach(watch::add);
        pauseMs = FIRST_PAUSE_MS;
        dueMs = NOT_YET;
    }

    /** Takes each row's document before it is sent. */
    void onRow(Document document) {
        if (afterCrash != null && afterCrash.sent.size() < MAX_BATCH_ROWS) {
            afterCrash.add(document);
        }
    }

    /** Takes a write that has succeeded. */
    void onStored(Collection<Document> documents) {
        for (Watch watch : watches) {
            documents.forEach(watch::follow);
            if (watch.untilMs == NOT_YET) {
                watch.untilMs = clock.millis() + (watch.origin == Origin.CRASHED_RUN ? AFTER_CRASH_MS : WATCH_MS);
            }
        }
    }

    /** Writes the documents again if that is due, and says how soon it next is. */
    Optional<Duration> repeatIfDue(Repeater repeater) throws IOException {
        long nowMs = clock.millis();
        // The second case is a clock that was set back.
        if (dueMs != NOT_YET && (nowMs >= dueMs || dueMs - nowMs > pauseMs)) {
            repeat(repeater);
            pauseMs = Math.min(MAX_PAUSE_MS, 3 * pauseMs);
            dueMs = NOT_YET;
        }
        if (watches.stream().allMatch(watch -> watch.untilMs == NOT_YET)) {
            return Optional.empty();
        }
        dueMs = dueMs == NOT_YET ? clock.millis() + pauseMs : dueMs;
        return Optional.of(Duration.ofMillis(Math.max(0, dueMs - clock.millis())));
    }

    /** Waits for the answers that may still come, and writes the documents a last time. It gives those that stay at risk from a request that is known of. */
    Collection<Document> finish(Repeater repeater) throws IOException {
        awaitAnswers();
        boolean isRepeated = repeat(repeater);
        watches.removeIf(watch -> watch.origin == Origin.CRASHED_RUN && isRepeated);
        watches.forEach(watch -> watch.request.abandon());
        return atRisk(watches).stream()
                .filter(document -> document.json() == null || !hasVersions)
                .toList();
    }

    /** What the next run needs to go on watching. */
    ObjectNode saved() {
        ObjectNode note = JsonClient.object();
        ObjectNode sent = note.putObject(SENT);
        ObjectNode later = note.putObject(LATER);
        long untilMs = 0;
        for (Watch watch : watches) {
            watch.sent.keySet().forEach(id -> sent.put(id, UNKNOWN));
            watch.later.forEach((id, document) -> later.put(id, document.json()));
            untilMs = Math.max(untilMs, Math.min(watch.untilMs, clock.millis() + WATCH_MS));
        }
        return note.put(UNTIL, Long.toString(untilMs));
    }

    /** Takes what the last run {@link #saved}: a missing node if it never got that far. */
    void resume(JsonNode note) {
        if (note.isMissingNode() && hasKey) {
            afterCrash = start(OpenRequest.LOST, Origin.CRASHED_RUN);
        } else if (!note.path(SENT).isEmpty()) {
            Watch watch = start(OpenRequest.LOST, Origin.CLOSED_RUN);
            watch.untilMs = Math.min(note.path(UNTIL).asLong(), clock.millis() + WATCH_MS);
            note.path(SENT).fieldNames().forEachRemaining(id -> watch.add(new Document(id, UNKNOWN)));
            note.path(LATER)
                    .properties()
                    .forEach(each -> watch.follow(
                            new Document(each.getKey(), each.getValue().textValue())));
            dueMs = clock.millis();
        }
    }

    interface Repeater {
        void write(Collection<Document> documents) throws IOException;
    }

    /** False if the server is unavailable. A watch ends only with a write that began after its request could land. */
    private boolean repeat(Repeater repeater) throws IOException {
        long nowMs = clock.millis();
        List<Watch> over = watches.stream()
                .filter(watch -> nowMs >= watch.untilMs || watch.request.isOver())
                .toList();
        Collection<Document> documents = atRisk(watches);
        try {
            if (!documents.isEmpty()) {
                repeater.write(documents);
            }
        } catch (UnavailableException outage) {
            return false;
        }
        over.forEach(watch -> watch.request.abandon());
        watches.removeAll(over);
        afterCrash = watches.contains(afterCrash) ? afterCrash : null;
        onStored(List.of());
        return true;
    }

    private void awaitAnswers() throws InterruptedIOException {
        long sinceNs = System.nanoTime();
        for (Watch watch : watches) {
            if (!atRisk(List.of(watch)).isEmpty()) {
                watch.request.await(sinceNs);
            }
        }
    }

    private Collection<Document> atRisk(List<Watch> from) {
        Map<String, Document> documents = new LinkedHashMap<>();
        for (Watch watch : from) {
            watch.later.values().stream()
                    .filter(document -> document.json() == null || !hasVersions || watch.origin != Origin.THIS_RUN)
                    .forEach(document -> documents.put(document.id(), document));
        }
        return documents.values();
    }

    private Watch start(OpenRequest request, Origin origin) {
        Watch watch = new Watch(request, origin);
        watches.add(watch);
        return watch;
    }
}
