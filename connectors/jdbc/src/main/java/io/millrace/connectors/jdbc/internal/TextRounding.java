package io.millrace.connectors.jdbc.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to tell that PostgreSQL would round or cut a text as it reads that into a type, such as an array, an interval or money. Immutable.
 *
 * @param tooFine finds digits that no type of its kind keeps
 * @param query gives the first of some texts that the column's type reads otherwise than the widest type of its kind
 */
record TextRounding(@Nullable Pattern tooFine, @Nullable String query) {
    static final TextRounding NONE = new TextRounding(null, null);

    private static final Pattern TIME_OF_DAY = Pattern.compile("[ T](?=\\d\\d?:)[0:.]*+[1-9]");
    private static final int MICROSECOND_PLACES = 6;

    /** The plain type is that of an array's elements, or under a domain. */
    static TextRounding of(String declared, String plainType, boolean hasModifier, boolean isArray, int moneyPlaces) {
        Pattern tooFine = switch (plainType) {
            case "money" -> pastPlaces(moneyPlaces);
            case "time",
                    "timetz",
                    "timestamp",
                    "timestamptz",
                    "interval",
                    "tsrange",
                    "tstzrange",
                    "tsmultirange",
                    "tstzmultirange" -> pastPlaces(MICROSECOND_PLACES);
            case "daterange", "datemultirange" -> TIME_OF_DAY;
            default -> null;
        };
        String widest = switch (plainType) {
            case "time", "timetz" -> "timetz";
            case "date", "timestamp", "timestamptz" -> "timestamptz";
            case "name", "char" -> "text";
            case "interval", "numeric", "varchar", "bpchar" -> hasModifier ? plainType : null;
            default -> null;
        };
        String wide = "pg_catalog." + widest + (isArray ? "[]" : "");
        return new TextRounding(
                tooFine,
                widest == null
                        ? null
                        : "SELECT v FROM unnest(CAST(? AS text[])) v WHERE CAST(CAST(v AS " + declared + ") AS " + wide
                                + ") IS DISTINCT FROM CAST(v AS " + wide + ") LIMIT 1");
    }

    /** One of the texts that would not be kept as it is. */
    Optional<String> findRounded(Connection connection, List<String> texts) throws SQLException {
        Optional<String> found = texts.stream()
                .filter(text -> tooFine != null && tooFine.matcher(text).find())
                .findFirst();
        if (found.isPresent() || query == null || texts.isEmpty()) {
            return found;
        }
        try (PreparedStatement select = connection.prepareStatement(query)) {
            select.setArray(1, connection.createArrayOf("text", texts.toArray(String[]::new)));
            try (ResultSet rows = select.executeQuery()) {
                return rows.next() ? Optional.of(rows.getString(1)) : Optional.empty();
            }
        }
    }

    private static Pattern pastPlaces(int places) {
        return Pattern.compile("\\.\\d{" + places + "}0*+[1-9]");
    }
}
