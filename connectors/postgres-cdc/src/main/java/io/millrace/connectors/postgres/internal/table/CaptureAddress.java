package io.millrace.connectors.postgres.internal.table;

import io.millrace.connectors.api.ConnectorOption;
import io.millrace.connectors.jdbc.internal.JdbcDatabase;
import io.millrace.connectors.jdbc.internal.TableName;
import io.millrace.engine.ClientSettings;
import io.millrace.engine.InvalidPipelineException;
import io.millrace.row.diagnostic.Diagnostic;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A captured table's address, with its parameters. Immutable.
 *
 * @param server the JDBC address of its database
 * @param publication null for one of our own
 */
public record CaptureAddress(
        String server,
        @Nullable String user,
        TableName table,
        boolean isLog,
        boolean stopsAtEnd,
        @Nullable String publication) {

    public static final String SCHEME = "postgres-cdc";
    public static final String FORM = SCHEME + "://HOST/DATABASE/TABLE";

    private static final String JDBC = "jdbc:postgresql://";
    private static final Pattern WRITTEN =
            Pattern.compile("(?is)" + SCHEME + "://(?:([^/?]*)@)?([^/?@]+)/([^/?@]*)/([^/?]+)(?:\\?(.*))?");

    /** No message quotes the address, which may hold a password by mistake. */
    public static CaptureAddress parse(String address) {
        Matcher parts = WRITTEN.matcher(address);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "a captured table's address is " + SCHEME + "://[USER@]HOST[:PORT]/DATABASE/[SCHEMA.]TABLE");
        }
        if (parts.group(1) != null && parts.group(1).contains(":")) {
            throw inSettings("a captured table's address takes no password", "put it in");
        }
        CaptureAddress parsed = new CaptureAddress(
                JDBC + parts.group(2) + "/" + parts.group(3).replace("+", "%2B"),
                parts.group(1) == null ? null : decoded(parts.group(1)),
                TableName.parse(decoded(parts.group(4))),
                false,
                false,
                null);
        for (String parameter : parts.group(5) == null || parts.group(5).isEmpty()
                ? new String[0]
                : parts.group(5).split("&", -1)) {
            String[] named = parameter.split("=", 2);
            parsed = parsed.with(named[0], named.length == 1 ? "" : decoded(named[1]));
        }
        return parsed;
    }

    /** The address of a table, with any parameters, in the database at a JDBC address. */
    public static String of(String jdbcAddress, String table) {
        Matcher parts = Pattern.compile("(?s)jdbc:postgresql:(?://([^/?]*))?/?([^?]*).*")
                .matcher(jdbcAddress);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "only PostgreSQL's changes can be captured: name a connection whose address starts with " + JDBC);
        }
        String host = parts.group(1) == null || parts.group(1).isEmpty() ? "localhost" : parts.group(1);
        return SCHEME + "://" + host + "/" + parts.group(2).replace("+", "%20") + "/" + table;
    }

    public CaptureAddress asLog(boolean value) {
        return new CaptureAddress(server, user, table, value, stopsAtEnd, publication);
    }

    public CaptureAddress stoppingAtEnd(boolean value) {
        return new CaptureAddress(server, user, table, isLog, value, publication);
    }

    public CaptureAddress publishedBy(String name) {
        return new CaptureAddress(server, user, table, isLog, stopsAtEnd, name);
    }

    public JdbcDatabase database(ClientSettings settings) {
        return JdbcDatabase.at(server)
                .with(user == null ? settings : settings.with("user", user))
                .onPrimary();
    }

    /** Without the user and the parameters. It takes a table with no schema to be in {@code public}. */
    public String identity() {
        String[] place = server.substring(JDBC.length()).split("/", 2);
        return SCHEME + "://" + place[0].toLowerCase(Locale.ROOT).replaceFirst(":5432$", "") + "/" + place[1] + "/"
                + Objects.requireNonNullElse(table.schema(), "public") + "." + table.name();
    }

    /** The driver's settings are no parameters, since a Millrace server limits those and not its pipelines' paths. */
    private CaptureAddress with(String name, String value) {
        return switch (name) {
            case "changes" -> asLog(ConnectorOption.oneOf(name, value, Map.of("log", true, "table", false)));
            case "stop" -> stoppingAtEnd(ConnectorOption.oneOf(name, value, Map.of("end", true, "never", false)));
            case "publication" -> publishedBy(value);
            default ->
                throw inSettings(
                        "a captured table's address has no parameter '" + name
                                + "', only changes, stop and publication",
                        "put the driver's settings in");
        };
    }

    private static InvalidPipelineException inSettings(String problem, String advice) {
        return new InvalidPipelineException(
                Diagnostic.of(Diagnostic.Code.INVALID, problem, JdbcDatabase.DRIVER_SETTINGS.advise(advice)));
    }

    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException quotesTheText) {
            throw new IllegalArgumentException(
                    "a captured table's address has a % with no two hex digits: write it as %25");
        }
    }
}
