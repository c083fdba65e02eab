package io.millrace.connectors.files.internal.cell;

import io.millrace.connectors.files.DateOrder;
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
    public static final String TWO_NUMBERS =
            " may have a decimal mark or a thousands mark: name the decimal mark with --decimal . or --decimal ,";
    public static final String TWO_DATES =
            " may have its day or its month first: say which with --date-order dmy or --date-order mdy";
}
