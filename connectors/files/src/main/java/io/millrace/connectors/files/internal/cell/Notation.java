package io.millrace.connectors.files.internal.cell;

import io.millrace.connectors.files.DateOrder;
import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.connectors.files.internal.text.FileRemedies;
import io.millrace.row.diagnostic.Diagnostic;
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
    public static Diagnostic twoNumbers(String value) {
        return FileMessages.badRow(
                FileMessages.quote(value) + " may have a decimal mark or a thousands mark",
                FileRemedies.DECIMAL.advise("name the decimal mark with", "."),
                FileRemedies.DECIMAL.advise("with", ","));
    }

    public static Diagnostic twoDates(String value) {
        return FileMessages.badRow(
                FileMessages.quote(value) + " may have its day or its month first",
                FileRemedies.DATE_ORDER.advise("say which with", "dmy"),
                FileRemedies.DATE_ORDER.advise("with", "mdy"));
    }
}
