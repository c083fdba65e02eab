package io.millrace.engine.internal.request;

import io.millrace.engine.JournalException;
import io.millrace.engine.RequestConflictException;
import io.millrace.engine.Verdict;
import io.millrace.engine.internal.context.CheckpointBarrier;
import io.millrace.engine.internal.context.EntryContext;
import io.millrace.engine.internal.context.RowTarget;
import io.millrace.engine.internal.entry.EntryKind;
import io.millrace.ringbuffer.internal.EntryBatch;
import io.millrace.row.Schema;
import io.millrace.row.internal.Column;
import io.millrace.row.internal.FlatRow;
import io.millrace.state.internal.Persistent;
import io.millrace.state.internal.SavedFields;
import io.millrace.state.internal.StateStore;
import io.millrace.state.internal.collection.Blobs;
import io.millrace.state.internal.map.BytesKeyMap;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The first answers to recent requests, off the heap. It is filled by playing entries: a {@link EntryKind#REQUEST} note, its row, and then
 * an {@link EntryKind#ANSWER} note, which overrules what another version of the pipeline computes. The runner's thread owns it.
 *
 * <pre>
 * key     | hash of the input's name: 4 | the id |
 * value   | older | newer | time | sequence | digest of the row | verdict | the answer's blob |
 * </pre>
 */
public final class RequestMemory implements Persistent {
    private static final String FIELDS_KEY = "requests";
    private static final int LAYOUT_VERSION = 1;

    private static final int OLDER = 0;
    private static final int NEWER = 8;
    private static final int TIME = 16;
    private static final int SEQUENCE = 24;
    private static final int DIGEST = 32;
    private static final int VERDICT = 40;
    private static final int ANSWER = 48;
    private static final int VALUE_BYTES = 56;

    /** More than one, so that it shrinks after a burst, and few, so that no check pays for a lull. */
    private static final int FORGOTTEN_PER_REQUEST = 8;

    /** By their stored numbers. */
    private static final List<Verdict> VERDICTS =
            List.of(Verdict.ANSWERED, Verdict.FILTERED, Verdict.LATE, Verdict.BAD);

    private static final Column ID = Column.of(EntryKind.REQUEST_ID);
    private static final Column STORED = Column.of(EntryKind.STORED_ANSWER);

    private final StateStore store;
    private final BytesKeyMap byId;
    private final EntryContext entryContext;
    private final long keptNs;
    private final AnswerCodec codec;
    private final UnsafeBuffer key = new UnsafeBuffer(new byte[Integer.BYTES + RequestDraft.MAX_ID_BYTES]);
    private final UnsafeBuffer page = new UnsafeBuffer(new byte[0]);
    private final FlatRow note = FlatRow.allocate(EntryKind.ANSWER_SCHEMA, FlatRow.MAX_BYTES);
    private long oldest;
    private long newest;

    // Of the request whose row is at hand.
    private boolean isOpen;
    private boolean isAnswered;
    private int keyBytes;
    private long timeNs;
    private long digest;

    /** Whether {@link #note} has the newest answer, which the journal has yet to get. */
    private boolean owesNote;

    public RequestMemory(StateStore store, Schema reply, long keptNs, EntryContext entryContext) {
        this.store = store;
        this.byId = new BytesKeyMap(store, VALUE_BYTES);
        this.codec = new AnswerCodec(reply);
        this.keptNs = keptNs;
        this.entryContext = entryContext;
    }

    /** The handle of the first request with this one's id, or {@link StateStore#NONE} if there was none in time. It is valid until the next entry. */
    public long find(FlatRow request, long nowNs) {
        long first = byId.find(key, 0, fillKey(request));
        return first == StateStore.NONE || isExpired(first, nowNs) ? StateStore.NONE : first;
    }

    public long sequenceOf(long first) {
        return store.getLong(first + SEQUENCE);
    }

    /** Fills a row of NULLs with the first answer, and gives its verdict. It throws {@link RequestConflictException} if that isn't this request's. */
    public Verdict recall(long first, FlatRow request, FlatRow answer) {
        if (store.getLong(first + DIGEST) != request.get(EntryKind.REQUEST_DIGEST)) {
            throw conflict(
                    first,
                    request,
                    "for another row: send a retry with the very same values, and give a new request a new id");
        }
        int length = Blobs.length(store, first + ANSWER);
        if (length > 0) {
            page.wrap(store.readPointer(Blobs.address(store, first + ANSWER), length), length);
            Column retyped = codec.read(page, 0, length, answer);
            if (retyped != null) {
                answer.reset();
                throw conflict(
                        first,
                        request,
                        "when the reply's field '" + retyped.name() + "' was no " + retyped.type()
                                + ": replay that sequence for its answer");
            }
        }
        return VERDICTS.get((int) store.getLong(first + VERDICT));
    }

    /** Stands before the reply's target, and sees the answers. */
    public RowTarget watching(RowTarget reply) {
        return (row, rowTimeNs, sequence, revision, stampNs) -> {
            if (isOpen && !entryContext.isFiring()) {
                isAnswered = true;
                note.reset();
                int start = note.reserve(STORED, codec.sizeBytes(row));
                codec.write(row, note.buffer(), start);
            }
            reply.accept(row, rowTimeNs, sequence, revision, stampNs);
        };
    }

    /** Takes the note that comes just before a request's row. */
    public void onRequest(long nowNs, FlatRow request) {
        isOpen = true;
        isAnswered = false;
        owesNote = false;
        keyBytes = fillKey(request);
        timeNs = nowNs;
        digest = request.get(EntryKind.REQUEST_DIGEST);
        note.reset();
    }

    /** Call it once a row has been processed. */
    public void afterRow() {
        if (!isOpen) {
            return;
        }
        isOpen = false;
        for (int i = 0; i < FORGOTTEN_PER_REQUEST && oldest != StateStore.NONE && isExpired(oldest, timeNs); i++) {
            long expired = oldest;
            unlink(expired);
            Blobs.clear(store, expired + ANSWER);
            byId.removeAt(expired);
        }
        long value = byId.findOrInsert(key, 0, keyBytes);
        if (sequenceOf(value) != 0) {
            unlink(value);
        }
        linkAsNewest(value);
        store.putLong(value + TIME, timeNs);
        store.putLong(value + SEQUENCE, entryContext.sequence());
        store.putLong(value + DIGEST, digest);
        keepAnswer(note.set(
                EntryKind.STORED_VERDICT, VERDICTS.indexOf(isAnswered ? Verdict.ANSWERED : entryContext.verdict())));
        owesNote = true;
    }

    /** Takes the note of what a request's caller was told. It comes before the next request. */
    public void onAnswer(long sequence, FlatRow told) {
        if (newest != StateStore.NONE && sequenceOf(newest) == sequence) {
            keepAnswer(told);
            owesNote = false;
        }
    }

    /** Adds the note of the newest answer to a frame, unless the journal has it. */
    public void noteAnswerIn(EntryBatch frame) {
        if (owesNote) {
            owesNote = false;
            frame.add(EntryKind.ANSWER, 0, sequenceOf(newest), note);
        }
    }

    public void saveTo(CheckpointBarrier barrier) {
        barrier.put(FIELDS_KEY, SavedFields.save(this));
        barrier.putRequests(store.snapshot());
    }

    /** Replaces its content with a checkpoint's, if that has any. The pages are asked for only then. */
    public void restore(Map<String, long[]> fields, Pages pages) throws IOException {
        long[] saved = fields.get(FIELDS_KEY);
        if (saved == null) {
            return;
        }
        if (saved[0] != LAYOUT_VERSION) {
            throw new JournalException(
                    "the checkpoint's requests have version " + saved[0]
                            + " of their layout, and this release reads version " + LAYOUT_VERSION
                            + ": open it with a later release",
                    null);
        }
        store.restore(pages.open());
        SavedFields.load(this, saved);
        owesNote = false;
    }

    /** Opens a checkpoint's pages. */
    @FunctionalInterface
    public interface Pages {
        ReadableByteChannel open() throws IOException;
    }

    @Override
    public void persist(SavedFields fields) {
        fields.keep(LAYOUT_VERSION);
        store.persist(fields);
        byId.persist(fields);
        oldest = fields.keep(oldest);
        newest = fields.keep(newest);
    }

    private boolean isExpired(long value, long nowNs) {
        return nowNs - store.getLong(value + TIME) > keptNs;
    }

    private int fillKey(FlatRow request) {
        int length = request.bytesLength(ID.offset());
        key.putInt(0, (int) request.get(EntryKind.REQUEST_INPUT));
        key.putBytes(Integer.BYTES, request.buffer(), request.bytesStart(ID.offset()), length);
        return Integer.BYTES + length;
    }

    private void keepAnswer(FlatRow told) {
        store.putLong(newest + VERDICT, told.get(EntryKind.STORED_VERDICT));
        if (told.has(STORED)) {
            Blobs.set(
                    store,
                    newest + ANSWER,
                    told.buffer(),
                    told.bytesStart(STORED.offset()),
                    told.bytesLength(STORED.offset()));
        } else {
            Blobs.clear(store, newest + ANSWER);
        }
    }

    private void linkAsNewest(long value) {
        store.putLong(value + OLDER, newest);
        store.putLong(value + NEWER, StateStore.NONE);
        if (newest == StateStore.NONE) {
            oldest = value;
        } else {
            store.putLong(newest + NEWER, value);
        }
        newest = value;
    }

    private void unlink(long value) {
        long older = store.getLong(value + OLDER);
        long newer = store.getLong(value + NEWER);
        if (older == StateStore.NONE) {
            oldest = newer;
        } else {
            store.putLong(older + NEWER, newer);
        }
        if (newer == StateStore.NONE) {
            newest = older;
        } else {
            store.putLong(newer + OLDER, older);
        }
    }

    private RequestConflictException conflict(long first, FlatRow request, String how) {
        return new RequestConflictException(
                "the request id '" + request.get(EntryKind.REQUEST_ID) + "' was used at sequence " + sequenceOf(first)
                        + ", " + how,
                sequenceOf(first));
    }
}
