package io.millrace.connectors.http.internal;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * An index or a collection, in which a document replaces the one of its id. Beside it the server keeps notes, which hold positions and marks.
 * Its {@code toString} names it in messages. One thread at a time owns it.
 */
public interface DocumentStore {
    /**
     * Why a document was not stored.
     *
     * @param mayPass whether the server may take it later
     */
    record Rejection(Document document, boolean mayPass, String reason) {}

    /** Says that a request was more than the server takes at once. */
    final class TooLargeException extends IOException {
        public TooLargeException(JsonReply reply) {
            super(reply.reason());
        }
    }

    /** Its name on its server. */
    String name();

    /** Reads how it is now, for the methods below. False if it is not there. */
    boolean look() throws IOException;

    /** Makes it, unless someone else has done so meanwhile. */
    void create(Schema schema) throws IOException;

    /** What tells it from an earlier or a later one of its name. */
    String instance();

    /** Whether it still has what was written to that {@link #instance}, as far as the server can say. */
    boolean continues(String instance);

    /** Checks that it can take these rows now, and adds the fields that it lacks. It is called before each write, and quick if nothing has changed. */
    void prepare(Schema schema) throws IOException;

    /** Whether it surely has no document. */
    boolean isEmpty() throws IOException;

    /** Whether it surely has a document, and is not meant to share its documents with other writers. */
    boolean hasRows() throws IOException;

    /** Whether its {@link #instance} can't tell it from another of its name, so that only its documents can. */
    default boolean lacksIdentity() {
        return false;
    }

    /** Whether it has this document. It is asked only where it {@link #lacksIdentity}. */
    default boolean has(String id) throws IOException {
        return true;
    }

    /** Where its name can roll over from one part to the next, the parts that have taken writes since it was that instance. */
    default Set<String> partsSince(String instance) {
        return Set.of();
    }

    /** Those of the ids that one of these parts has, but for the part that takes the writes now. */
    default Set<String> findRolledOver(Set<String> parts, Collection<String> ids) throws IOException {
        return Set.of();
    }

    /** The server's id for a key's text. */
    String idOf(String key);

    /** Throws {@link BadRowException} for a value that the server would change. */
    String jsonOf(Row row);

    /** The most that {@link #send} takes. */
    int maxDocuments();

    /** The client by which it sends. */
    JsonClient client();

    /**
     * Sends documents of distinct ids, and gives those that were not stored.
     *
     * @param isRepeat whether they were stored before, and come again in case a late request has undone that
     */
    List<Rejection> send(List<Document> documents, boolean isRepeat) throws IOException;

    /** Whether the server refuses an earlier request of this run for a document that it has. None does so for one that is long deleted. */
    boolean hasVersions();

    /** Makes the place of the notes, if there is none. */
    void prepareNotes() throws IOException;

    /** A missing node if there is none. */
    JsonNode readNote(UUID id) throws IOException;

    /** A note is an object with no numbers. Where the server can, it refuses as unavailable to replace one that has changed since it was read. */
    void writeNote(UUID id, JsonNode note) throws IOException;
}
