package io.millrace.connectors.api;

import io.millrace.engine.Sink;
import io.millrace.engine.Source;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/**
 * Makes the sources and sinks of one kind of server from the addresses and options that users write. {@link ServiceLoader} finds it: name the
 * class in {@code META-INF/services/io.millrace.connectors.api.ConnectorFactory}.
 *
 * <p>One instance serves all threads. Every start of the command creates it, so it should load its client library only in the methods that
 * take an address. Those throw {@link IllegalArgumentException} for a bad address or option, and {@link IOException} if the server can't be
 * used. Users see both messages.
 */
public interface ConnectorFactory {
    /** What a connector can do. */
    enum Ability {
        /** Its source can be a stream. */
        STREAM,
        /** Its source can be a lookup table, which is read to its end first. */
        TABLE,
        /** Its stream gives rows as they happen and has no end, unless the request {@linkplain SourceRequest#stopsAtEnd asks for one}. */
        LIVE,
        /** It has a sink for results. */
        SINK,
        /** That sink also takes late rows and dead letters, given only an address. */
        SIDE_OUTPUT,
        /**
         * Its records are messages with a key and a time, which a source gives in the fields {@code kafka_key} and {@code kafka_timestamp}. Pipes
         * join and count by that key, and pass it on as a sink's {@link ConnectorOption#KEY}. An address gives the messages' format in {@code ?format=}.
         */
        MESSAGES,
        /** Its addresses hold no secret and reach no local file, so a pipeline on a server may use one without a named connection. */
        PUBLIC_ADDRESS
    }

    /** What its addresses have before their first colon, in lower case: {@code kafka}. */
    String scheme();

    /** What messages call the thing at an address: {@code topic}. */
    String noun();

    /** How messages show an address: {@code kafka://HOST:PORT/TOPIC}. */
    String addressForm();

    /** Millrace refuses any other use, and doesn't call the factory for it. */
    Set<Ability> abilities();

    /** Help, messages and forms list connectors by this number, and then by scheme. */
    default int order() {
        return Integer.MAX_VALUE;
    }

    /** The options of its sources. */
    default List<ConnectorOption<?>> sourceOptions() {
        return List.of();
    }

    /** The options of its sinks. */
    default List<ConnectorOption<?>> sinkOptions() {
        return List.of();
    }

    /** How its servers are named and checked; empty if they can only be given by address. */
    default Optional<ConnectionType> connectionType() {
        return Optional.empty();
    }

    /** For a connector with no connection type, whose servers are those of another. */
    default Optional<BorrowedConnections> borrowedConnections() {
        return Optional.empty();
    }

    /**
     * Drops what a server keeps for a journal's inputs that will never be read again, such as replication slots.
     *
     * @param readers their {@linkplain io.millrace.engine.PartitionedSource.Reports#reader names}, of which the server may know none
     * @return words for each thing that it has dropped
     */
    default List<String> release(Endpoint endpoint, Set<String> readers) throws IOException {
        return List.of();
    }

    /**
     * The one address, with its scheme, that stands for all which name the same rows. With it Millrace refuses a job that would read its own
     * output, and sees that a changed pipeline reads something else. A server stores it, so it must hold no secret. Empty if there is none.
     */
    Optional<String> identity(String address);

    /** Looks at the server to find the schema, and gives a source for one job. Whoever calls it closes the source. */
    default Source source(Endpoint endpoint, SourceRequest request) throws IOException {
        throw new UnsupportedOperationException(scheme() + " has no source");
    }

    /** Whether a stream from here waits for more where its data ends now, unless it is told to stop there. A preview then fires no open window. */
    default boolean isEndless(Endpoint endpoint) {
        return false;
    }

    /** A sink for one stream, which connects only when its job starts. */
    default Sink sink(Endpoint endpoint) {
        throw new UnsupportedOperationException(scheme() + " has no sink");
    }
}
