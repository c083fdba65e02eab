package io.millrace.connectors.files.internal.text;

import io.millrace.connectors.files.DateOrder;
import io.millrace.row.FieldType;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Setting.Scope;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings that errors in files advise. */
public final class FileRemedies {
    /** The orders of a date's parts, by the names that users give them. */
    public static final Map<String, DateOrder> DATE_ORDERS =
            Map.of("dmy", DateOrder.DAY_FIRST, "mdy", DateOrder.MONTH_FIRST, "ymd", DateOrder.YEAR_FIRST);

    public static final Setting SCHEMA = source("schema", "schema");
    public static final Setting DELIMITER = source("delimiter", "delimiter");
    public static final Setting FOLLOW = source("follow", "follow");
    public static final Setting DECIMAL =
            new Setting(Scope.SOURCE, "decimal", "ReadOptions.decimalMark", mark -> "'" + mark + "'");
    public static final Setting DATE_ORDER = new Setting(
            Scope.SOURCE, "dateOrder", "ReadOptions.dateOrder", order -> "DateOrder." + DATE_ORDERS.get(order));
    public static final Setting ENCODING =
            new Setting(Scope.SOURCE, "encoding", "ReadOptions.encoding", name -> "Charset.forName(\"" + name + "\")");
    public static final Setting FORMAT = new Setting(
            Scope.SOURCE,
            "format",
            "ReadOptions.format",
            name -> "FileFormat." + name.toUpperCase(Locale.ROOT).replace('-', '_'));
    public static final Setting HEADER =
            new Setting(Scope.SOURCE, "header", "ReadOptions.header", has -> String.valueOf(has.equals("yes")));
    public static final Setting TOTALS = new Setting(
            Scope.SOURCE, "totals", "ReadOptions.totals", what -> "TotalsPolicy." + what.toUpperCase(Locale.ROOT));
    public static final Setting ROWS_IN = new Setting(Scope.SOURCE, "rowsIn", "ReadOptions.rowsIn", JsonText::string);
    public static final Setting OUTPUT_FORMAT = new Setting(Scope.SINK, "format", "FileSinks.to");
    public static final Setting ALLOW_LOSS = new Setting(Scope.START, "allowLoss", "JournalOptions.allowLoss");
    public static final Setting MAX_ROW_SIZE = new Setting(Scope.HOST, "maxRowSize", "ReadOptions.maxRowBytes");

    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private FileRemedies() {}

    /** Advises a type for one column. */
    public static Remedy declaring(String advice, String column, FieldType type) {
        String written = PLAIN_NAME.matcher(column).matches() ? column : "`" + column.replace("`", "``") + "`";
        return SCHEMA.advise(
                advice,
                FileMessages.printable(written) + " "
                        + (type.isElastic() ? "NUMBER(" + type.expectedPrecision() + ", " + type.scale() + ")" : type));
    }

    public static Remedy ordering(String advice, DateOrder order) {
        return DATE_ORDER.advise(
                advice,
                switch (order) {
                    case DAY_FIRST -> "dmy";
                    case MONTH_FIRST -> "mdy";
                    case YEAR_FIRST -> "ymd";
                });
    }

    private static Setting source(String name, String method) {
        return new Setting(Scope.SOURCE, name, "ReadOptions." + method);
    }
}
