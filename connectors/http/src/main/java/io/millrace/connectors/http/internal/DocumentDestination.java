package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Destination;
import io.millrace.engine.OutputRow;
import io.millrace.engine.UnavailableException;
import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a server that has no transactions. Each has an id that a repeat gives it again, and the position follows once all are stored.
 * So what a crash leaves of a batch is written over in the same order, and ends as if it had been written once.
 */
public final class DocumentDestination implements Destination {
    private static final System.Logger LOG = System.getLogger("io.millrace.engine");
    private static final int RUN_CHARS = 16;

    // The members of a note.
    private static final String INSTANCE = "instance";
    private static final String POSITION = "position";
    private static final String LAST_NUMBER = "lastNumber";
    private static final String SHIFT = "shift";
    private static final String CLOSED = "closed";

    private final DocumentStore store;
    private final List<String> key;
    private final LateRequests late;
    private final DocumentSender sender;
    private final RowsInDoubt doubts;
    private final Witnesses witnesses;

    private @Nullable Schema schema;
    private @Nullable DocumentKey documentKey;
    private @Nullable String writer;
    private @Nullable String reached;

    /** Of the store that has this start's rows. */
    private @Nullable String instance;

    /** Starts the id of each row with no key. Every journal, and every run with none, numbers its outputs from 1. */
    private String run = runOf(UUID.randomUUID());

    /** Ends the id of the last such row that the position covers. */
    private long lastNumber;

    /** What is added to an output's id. After a skipped entry or changed code, new rows can have the ids of those that are stored. */
    private long shift;

    public DocumentDestination(DocumentStore store, List<String> key) {
        this(store, key, InstantSource.system());
    }

    DocumentDestination(DocumentStore store, List<String> key, InstantSource clock) {
        this.store = store;
        this.key = List.copyOf(key);
        this.late = new LateRequests(clock, store.hasVersions(), !key.isEmpty());
        this.sender = new DocumentSender(store, late, false);
        this.doubts = new RowsInDoubt(store);
        this.witnesses = new Witnesses(store);
    }

    @Override
    public List<String> key(Schema rows) {
        return key;
    }

    @Override
    public @Nullable String connect(Schema rows, @Nullable String name) throws IOException {
        try {
            documentKey = key.isEmpty() ? null : new DocumentKey(rows, key);
        } catch (IllegalArgumentException e) {
            throw new IOException("can't key " + store + ": " + e.getMessage(), e);
        }
        boolean isFirst = schema == null;
        schema = rows;
        writer = name;
        if (instance == null && !store.look()) {
            store.create(rows);
        }
        String before = instance;
        prepare(rows);
        if (before != null && key.isEmpty()) {
            doubts.onInterruption(before);
        }
        if (name == null) {
            return null;
        }
        run = runOf(uuidOf(name));
        store.prepareNotes();
        JsonNode note = store.readNote(noteOf(name));
        String position = null;
        boolean isOwn = isOfThisStore(note) && (!isFirst || witnesses.resume(note));
        if (isOwn && note.hasNonNull(POSITION)) {
            position = note.path(POSITION).asText();
            lastNumber = note.path(LAST_NUMBER).asLong();
            shift = note.path(SHIFT).asLong();
        }
        if (isFirst && isOwn) {
            late.resume(note.path(CLOSED));
            if (key.isEmpty() && !note.has(CLOSED)) {
                doubts.resume(note);
                doubts.extendTo(lastNumber + LateRequests.MAX_BATCH_ROWS);
                doubts.onInterruption(note.path(INSTANCE).asText());
            }
        }
        // Written again, so that a position which is still on its way is refused.
        writePosition(name, position, lastNumber, shift);
        return position;
    }

    @Override
    public void write(Iterable<Row> rows, @Nullable String position) throws IOException {
        prepare(Objects.requireNonNull(schema));
        Map<String, Document> latest = new LinkedHashMap<>();
        long newShift = shift;
        long number = lastNumber;
        try {
            for (OutputRow output : OutputRow.of(rows)) {
                newShift = Math.max(newShift, number + 1 - output.id());
                number = output.id() + newShift;
                String id = store.idOf(documentKey == null ? run + "-" + number : documentKey.of(output.row()));
                Document document = new Document(id, output.isDelete() ? null : store.jsonOf(output.row()));
                late.onRow(document);
                latest.put(id, document);
            }
            doubts.extendTo(number);
            doubts.dropStored(latest);
            if (witnesses.dropDeleted(latest) && writer != null) {
                writePosition(writer, reached, lastNumber, shift);
            }
            sender.send(latest.values());
            late.onStored(latest.values());
            witnesses.onStored(latest.values());
        } catch (BadRowException refused) {
            throw new BadRowException(store + " won't take the row: " + refused.getMessage());
        }
        if (writer != null) {
            writePosition(writer, position, number, newShift);
        }
        doubts.onStored(number);
        lastNumber = number;
        shift = newShift;
    }

    @Override
    public Optional<Duration> upkeep() throws IOException {
        return late.repeatIfDue(this::repeat);
    }

    @Override
    public void finish() throws IOException {
        Collection<Document> atRisk = late.finish(this::repeat);
        boolean isHandedOn = writer != null && noteClose(writer);
        if (!atRisk.isEmpty()) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    store + " never answered a request, and would undo the later changes of " + atRisk.size()
                            + " ids, such as "
                            + DocumentValues.shown(atRisk.iterator().next().id())
                            + ", if it carried that out after all: to be sure of them, "
                            + (isHandedOn
                                    ? "start the job again on its journal, now or later"
                                    : "run the job again in "
                                            + Duration.ofMillis(LateRequests.WATCH_MS)
                                                    .toMinutes() + " minutes, into an empty one"));
        }
    }

    /** With a key, a row that comes again only takes its own place. */
    @Override
    public void mark(Set<String> marks) throws IOException {
        for (String mark : key.isEmpty() ? marks : Set.<String>of()) {
            if (!isOfThisStore(store.readNote(noteOf(mark)))) {
                store.writeNote(noteOf(mark), newNote(mark));
            }
        }
    }

    @Override
    public Optional<String> findMarked(Set<String> marks) throws IOException {
        if (key.isEmpty() && store.look()) {
            for (String mark : marks) {
                if (isOfThisStore(store.readNote(noteOf(mark)))) {
                    return store.isEmpty() ? Optional.empty() : Optional.of(store.toString());
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public Optional<String> findRows() throws IOException {
        return store.look() && store.hasRows() ? Optional.of(store.toString()) : Optional.empty();
    }

    /** Its client keeps no state that a failure spoils, and closes idle connections itself. */
    @Override
    public void disconnect() {}

    /** A write to a store that is gone would make it anew, with types that the server guesses, and the loss would go unseen. */
    private void prepare(Schema rows) throws IOException {
        if (!store.look() || (instance != null && !store.continues(instance)) || witnesses.areGone()) {
            throw new IOException(store
                    + " was deleted, restored or replaced while the job wrote to it, so it may lack rows: start the job again"
                    + (writer == null ? "" : ", to write those since the last checkpoint anew"));
        }
        store.prepare(rows);
        instance = store.instance();
    }

    private void repeat(Collection<Document> documents) throws IOException {
        prepare(Objects.requireNonNull(schema));
        DocumentSender repeats = new DocumentSender(store, late, true);
        try {
            try {
                repeats.send(documents);
            } catch (UnavailableException e) {
                // An attempt that meets a later version only learns how to go above it.
                repeats.send(documents);
            }
        } catch (BadRowException refused) {
            throw new IOException(store + " won't take a row again that it had taken: " + refused.getMessage());
        }
    }

    /** All rows are stored, so a failure here fails nothing. The next run then takes this one to have crashed. */
    private boolean noteClose(String name) {
        try {
            store.writeNote(
                    noteOf(name), positionNote(name, reached, lastNumber, shift).set(CLOSED, late.saved()));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private boolean isOfThisStore(JsonNode note) {
        return note.has(INSTANCE) && store.continues(note.path(INSTANCE).asText());
    }

    private void writePosition(String name, @Nullable String position, long number, long usedShift) throws IOException {
        store.writeNote(noteOf(name), positionNote(name, position, number, usedShift));
        reached = position;
    }

    private ObjectNode positionNote(String name, @Nullable String position, long number, long usedShift) {
        ObjectNode note = newNote(name);
        doubts.saveIn(note);
        witnesses.saveIn(note);
        return note.put(POSITION, position)
                .put(LAST_NUMBER, Long.toString(number))
                .put(SHIFT, Long.toString(usedShift));
    }

    private ObjectNode newNote(String owner) {
        return JsonClient.object()
                .put("writer", owner)
                .put("target", store.name())
                .put(INSTANCE, store.instance());
    }

    private UUID noteOf(String owner) {
        return uuidOf(owner + " " + store.name());
    }

    private static UUID uuidOf(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private static String runOf(UUID id) {
        return id.toString().replace("-", "").substring(0, RUN_CHARS);
    }
}
