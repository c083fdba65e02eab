package io.millrace.pipelines.internal;

import io.millrace.connectors.api.BorrowedConnections;
import io.millrace.connectors.api.ConnectionType;
import io.millrace.connectors.api.ConnectorFactory;
import io.millrace.connectors.api.ConnectorFactory.Ability;
import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.files.internal.FileConnector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The connectors on the class path, and which of them a path belongs to. They are found once, and never change. */
public final class Connectors {
    public static final FileConnector FILES = new FileConnector();

    /** The option that names a connection in place of a path. */
    public static final String CONNECTION = "connection";

    /** All but {@link #FILES}, in their order. */
    public static final List<ConnectorFactory> SERVERS = load();

    /** {@link #FILES}, and then the others. */
    public static final List<ConnectorFactory> ALL =
            Stream.concat(Stream.of(FILES), SERVERS.stream()).toList();

    private Connectors() {}

    /** The connector of an address, or of a path under a connector's {@link #root}. Anything else is a file. */
    public static ConnectorFactory of(String path) {
        for (ConnectorFactory connector : SERVERS) {
            String prefix = connector.scheme() + ":";
            if (path.regionMatches(true, 0, prefix, 0, prefix.length())
                    || (path.startsWith(root(connector) + "/")
                            && folder(connector).isPresent())) {
                return connector;
            }
        }
        return FILES;
    }

    public static boolean isFile(String path) {
        return of(path).equals(FILES);
    }

    /** The opposite of {@link #isFile}, but it refuses an address of an unknown scheme, which would only be a file that is not there. */
    public static boolean isServer(String path) {
        if (isFile(path) && path.matches("(?s)[A-Za-z][\\w+:]+://.*")) {
            List<String> forms = ALL.stream().map(ConnectorFactory::addressForm).toList();
            throw new UsageException(
                    "can't use " + path + ": give " + either(forms, forms.size() > 2 ? ", or " : " or "));
        }
        return !isFile(path);
    }

    /** Whether text can only be meant as the address or the path of a connector's stream. */
    public static boolean looksLikeStream(String text) {
        return !isFile(text) && of(text).abilities().contains(Ability.STREAM) && text.matches("(?s)/.+|[^\\s/]+://.+");
    }

    /** The connectors whose connections the option {@link #CONNECTION} names. */
    public static List<ConnectorFactory> withConnectionOption() {
        return withConnections().stream()
                .filter(connector -> folder(connector).isEmpty())
                .toList();
    }

    /** The connectors that have a {@link ConnectionType}. */
    public static List<ConnectorFactory> withConnections() {
        return SERVERS.stream()
                .filter(connector -> connector.connectionType().isPresent())
                .toList();
    }

    /** Those whose connections are folders under their {@link #root}. */
    public static List<ConnectorFactory> withFolders() {
        return SERVERS.stream()
                .filter(connector -> folder(connector).isPresent())
                .toList();
    }

    /** The folder that holds a connector's connections, such as {@code /dev/kafka}. */
    public static String root(ConnectorFactory connector) {
        return "/dev/" + connector.scheme();
    }

    /** The name of the folder of each connection's items, such as {@code topics}. */
    public static Optional<String> folder(ConnectorFactory connector) {
        return connector
                .connectionType()
                .flatMap(ConnectionType::folder)
                .or(() -> connector.borrowedConnections().map(BorrowedConnections::folder));
    }

    /** The connector whose connections and settings this one uses: mostly itself. */
    public static ConnectorFactory lenderOf(ConnectorFactory connector) {
        return connector
                .borrowedConnections()
                .map(borrowed -> of(borrowed.lender() + ":"))
                .orElse(connector);
    }

    /** The folder of a connection's items, such as {@code /dev/kafka/local/topics/}. */
    public static String folderOf(ConnectorFactory connector, String connection) {
        return root(connector) + "/" + connection + "/" + folder(connector).orElseThrow() + "/";
    }

    /** A connection's address without the scheme that its paths add. */
    public static String connectionAddress(ConnectorFactory connector, String address) {
        return folder(connector).isEmpty()
                ? address
                : address.replaceFirst("^" + Pattern.quote(connector.scheme() + "://"), "");
    }

    /** Every connector's options of one side, such as {@code ConnectorFactory::sinkOptions}, by name and in order. */
    public static Map<String, List<ConnectorOption<?>>> options(
            Function<ConnectorFactory, List<ConnectorOption<?>>> side) {
        Map<String, List<ConnectorOption<?>>> byName = new LinkedHashMap<>();
        for (ConnectorFactory connector : ALL) {
            for (ConnectorOption<?> option : side.apply(connector)) {
                byName.computeIfAbsent(option.name(), name -> new ArrayList<>()).add(option);
            }
        }
        return byName;
    }

    public static boolean has(List<ConnectorOption<?>> options, String name) {
        return options.stream().anyMatch(option -> option.name().equals(name));
    }

    /** Those that pass a test, for a message: {@code a file or a topic}. */
    public static String nouns(Predicate<ConnectorFactory> test) {
        return either(ALL.stream().filter(test).map(Connectors::noun).distinct().toList(), " or ");
    }

    /** A connector's noun with its article: {@code a topic}. */
    public static String noun(ConnectorFactory connector) {
        return ("aeiou".indexOf(connector.noun().charAt(0)) < 0 ? "a " : "an ") + connector.noun();
    }

    /** The words with commas between, but for the last two. */
    public static String either(List<String> words, String beforeLast) {
        int last = words.size() - 1;
        return last < 1
                ? String.join("", words)
                : String.join(", ", words.subList(0, last)) + beforeLast + words.get(last);
    }

    private static List<ConnectorFactory> load() {
        return ServiceLoader.load(ConnectorFactory.class, Connectors.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .sorted(Comparator.comparingInt(ConnectorFactory::order).thenComparing(ConnectorFactory::scheme))
                .toList();
    }
}
