package io.millrace.connectors.files.internal.cell;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one column writes numbers and dates. Where that is not known, only values with one meaning are read.
 *
 * @param commasLikely whether a decimal comma is as likely as a point, as it is between semicolons
 */
public record Notation(
        @Nullable Character decimalMark,
        boolean commasLikely,
        @Nullable DateOrder dateOrder) {
    public static Diagnostic twoNumbers(String quoted) {
        return FileMessages.badRow(
                quoted + " may have a decimal mark or a thousands mark",
                FileRemedies.DECIMAL.advise("name the decimal mark with", "."),
                FileRemedies.DECIMAL.advise("with", ","));
    }

    /** For a date that can be read in several orders. */
    public static Diagnostic twoDates(String quoted, List<DateOrder> orders) {
        String parts = orders.stream()
                .map(order -> switch (order) {
                    case DAY_FIRST -> "its day";
                    case MONTH_FIRST -> "its month";
                    case YEAR_FIRST -> "its year";
                })
                .collect(Collectors.joining(" or "));
        return FileMessages.badRow(
                quoted + " may have " + parts + " first",
                orders.stream()
                        .map(order -> FileRemedies.ordering(order == orders.get(0) ? "say which with" : "with", order))
                        .toArray(Remedy[]::new));
    }
}
