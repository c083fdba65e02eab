package io.millrace.engine;

import io.millrace.row.BadRowException;
import io.millrace.row.Row;
import io.millrace.row.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A server that takes rows in transactions, for {@link Sink#committingTo}. It stores a position with them, from which a journaled job
 * knows what it has. One thread at a time calls it: the one that starts the job, and once rows flow, never one that runs operators.
 */
public interface Destination {
    /**
     * The fields by which its server finds a row of this schema; none if it only adds rows. With a key, it gets a table's {@link Changes} as
     * upserts and deletes, which {@link OutputRow#of} tells apart. It is called as the pipeline is built, and must not connect.
     */
    default List<String> key(Schema schema) {
        return List.of();
    }
    /**
     * Connects, and checks that the rows will fit. It is called as the job starts, and again after each failed {@link #write}.
     *
     * @param writer what the position is stored under, which is the same at each start. Null for a job with no journal, which stores none.
     * @return the writer's stored position, once none of its earlier transactions can commit any more; null if there is none
     * @throws UnavailableException if the server is unavailable
     */
    @Nullable
    String connect(Schema schema, @Nullable String writer) throws IOException;

    /**
     * Stores the rows and the position, all or none. With no position, a failure may leave some rows stored.
     *
     * @param rows at least one; each is valid until the next is taken
     * @param position up to 64 ASCII characters; null if the writer was
     * @throws UnavailableException if the server is unavailable, whether or not the rows got there
     * @throws BadRowException if it won't take one of the rows. The job finds which, writes those before it, and fails.
     */
    void write(Iterable<Row> rows, @Nullable String position) throws IOException;

    /**
     * Keeps these marks for {@link #findMarked}, with the next {@link #write} or before it. A journaled job calls it before its first write, and again
     * each hour in which it writes, for a server that lets them expire. Each is up to 64 ASCII letters, digits and hyphens.
     */
    default void mark(Set<String> marks) throws IOException {}

    /**
     * Called before {@link #connect} at a journal's first start, which is refused without consent if it finds something. It changes nothing.
     *
     * @return its own name for a message, if it has one of these marks, and would hold that run's rows twice if they were written again
     * @throws UnavailableException if the server is unavailable
     */
    default Optional<String> findMarked(Set<String> marks) throws IOException {
        return Optional.empty();
    }

    /**
     * Called before {@link #connect} where it is to get a table's {@link Changes} by its key, and the job starts from nothing. Such a job deletes only
     * rows that it has seen, so it is refused without consent if this finds something. It changes nothing.
     *
     * @return its own name for a message, if it has rows already and is not meant to share them with other writers
     * @throws UnavailableException if the server is unavailable
     */
    default Optional<String> findRows() throws IOException {
        return Optional.empty();
    }

    /**
     * Does what is due though no rows come. It is called before the first {@link #write}, after each batch, and once the time that it gave has passed.
     *
     * @return how soon it is to be called again; empty if nothing will be due. That is also how it waits for a server that is unavailable.
     */
    default Optional<Duration> upkeep() throws IOException {
        return Optional.empty();
    }

    /** Says that all rows are written, as the job closes with no failure. {@link #disconnect} follows. */
    default void finish() throws IOException {}

    /** Lets go of all that {@link #connect} took. It follows each, even one that failed. */
    void disconnect();
}
