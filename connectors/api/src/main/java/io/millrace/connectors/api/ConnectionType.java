package io.millrace.connectors.api;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A connector's named connections, each of which keeps a server's address and secrets out of pipelines. They are given on the command line, or
 * saved on a Millrace server. One instance serves all threads, and its methods throw as those of {@link ConnectorFactory} do.
 */
public interface ConnectionType {
    /**
     * How the command, its messages and the console present the type.
     *
     * @param kind its name in the control API, in lower case: {@code kafka}
     * @param title its name in the console: {@code Kafka}
     * @param noun what messages call one connection: {@code Kafka cluster}
     * @param addressForm how messages show a connection's address: {@code HOST:PORT}
     * @param example a value for the flag: {@code local=localhost:9092}
     * @param flag the option that takes {@code NAME=ADDRESS}
     * @param settingsFlag the option that takes a file of client settings
     */
    record Labels(
            String kind,
            String title,
            String noun,
            String addressForm,
            String example,
            CommandFlag flag,
            CommandFlag settingsFlag) {}

    /** The names and flags by which users know this type of connection. */
    Labels labels();

    /**
     * The word in the paths that use a connection: {@code /dev/SCHEME/NAME/FOLDER/ITEM} stands for {@code SCHEME://ADDRESS/ITEM}. Empty for a
     * connector that has the option {@code connection} instead, whose connections hold whole addresses.
     */
    Optional<String> folder();

    /** Checks a connection's address. It gives that in the form to save, with any parameters moved to the client's settings. */
    Endpoint parse(String address);

    /** Tries a connection, and says what answered, such as a product and its version. */
    String checkHealth(Endpoint server, Duration timeout) throws IOException;

    /** The names of the items in a connection's folder, in order. */
    default List<String> list(Endpoint server, Duration timeout) throws IOException {
        return List.of();
    }

    /**
     * The client settings that the users of a Millrace server may save. Leave out those that load classes or reach files in other ways than
     * {@link #isFile} tells. The first that is not {@linkplain #usualSettings usual} is the console's example.
     */
    List<String> allowedSettings();

    /** Those that the console's form for a new connection starts with. */
    default List<String> usualSettings() {
        return List.of();
    }

    /** Whether a setting names a file, which then has to be in a folder that the Millrace server allows. */
    default boolean isFile(String setting) {
        return false;
    }

    /** Refuses a value that the users of a Millrace server may not save. */
    default void checkSetting(String name, String value) {}

    /** Whether they may save a connection to this address. */
    default boolean allowsAddress(String address) {
        return true;
    }

    /**
     * The settings that hold the address of a further server, such as a schema registry, each with its flag. They also count for addresses that
     * are no connection's.
     */
    default Map<String, CommandFlag> addressSettings() {
        return Map.of();
    }

    /** Whether a setting holds an address that secrets go to. A saved secret has to be given again when one changes. */
    default boolean isAddress(String setting) {
        return addressSettings().containsKey(setting);
    }
}
