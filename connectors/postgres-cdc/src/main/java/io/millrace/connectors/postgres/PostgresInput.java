package io.millrace.connectors.postgres;

import io.millrace.connectors.postgres.internal.capture.CaptureSource;
import io.millrace.connectors.postgres.internal.capture.ReplicationSlot;
import io.millrace.connectors.postgres.internal.table.CaptureAddress;
import io.millrace.connectors.postgres.internal.table.CapturedFields;
import io.millrace.engine.Changes;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Source;
import io.millrace.engine.tooling.JournalReader;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * How to capture a PostgreSQL table: its rows, and then each insert, update and delete. The source serves {@link Pipeline#input} and {@link
 * Pipeline#table}. Immutable: each method gives a changed copy, and any thread may use it.
 */
public final class PostgresInput {

    private final CaptureAddress address;
    private final ClientSettings settings;
    private final List<Field> declared;
    private final Set<String> ignored;

    private PostgresInput(CaptureAddress address, ClientSettings settings, List<Field> declared, Set<String> ignored) {
        this.address = address;
        this.settings = settings;
        this.declared = declared;
        this.ignored = ignored;
    }

    /** The table at {@code postgres-cdc://[user@]host[:port]/database/[schema.]table}. */
    public static PostgresInput of(String address) {
        return new PostgresInput(CaptureAddress.parse(address), ClientSettings.none(), List.of(), Set.of());
    }

    /** Passes properties to the driver, such as {@code user}, {@code password} and {@code sslmode}. */
    public PostgresInput settings(ClientSettings value) {
        return new PostgresInput(address, value, declared, ignored);
    }

    /** The types of some or all columns. The others follow from the database's. */
    public PostgresInput schema(Schema schema) {
        return new PostgresInput(address, settings, schema.fields(), ignored);
    }

    /** Says that the pipeline does not read these columns. Such a one is NULL where its value does not fit, or it has been dropped. */
    public PostgresInput ignoring(String... columns) {
        return new PostgresInput(address, settings, declared, Set.copyOf(List.of(columns)));
    }

    /** Gives each change as an event, with a last field {@link Changes#KIND}. */
    public PostgresInput asLog() {
        return new PostgresInput(address.asLog(true), settings, declared, ignored);
    }

    /** Ends with what the table has as the job starts. */
    public PostgresInput stopAtEnd() {
        return new PostgresInput(address.stoppingAtEnd(true), settings, declared, ignored);
    }

    /** Reads through a publication that is there already, and makes none. */
    public PostgresInput publication(String name) {
        return new PostgresInput(address.publishedBy(name), settings, declared, ignored);
    }

    /**
     * Checks the table, and gives a source for one job. It holds no connection, and makes nothing on the server, until that reads it.
     *
     * @throws IOException if the database can't be reached or the table can't be captured; the message is fit to show to a user
     */
    public Source open() throws IOException {
        CapturedFields.Wanted wanted = new CapturedFields.Wanted(
                address.table().name(),
                declared,
                List.of(),
                List.of(),
                name -> !ignored.contains(name),
                warning ->
                        System.getLogger("io.millrace.connectors.postgres").log(System.Logger.Level.WARNING, warning));
        return CaptureSource.of(address, address.database(settings), wanted, false);
    }

    /**
     * Drops the replication slots and publications that a journal's job has for this table, so that the server keeps no more WAL for it.
     *
     * @return words for each thing that it has dropped
     * @throws IOException if the database can't be reached, or the job is running
     */
    public List<String> release(Path journal) throws IOException {
        return ReplicationSlot.release(
                address, address.database(settings), JournalReader.of(journal).allReaders());
    }
}
