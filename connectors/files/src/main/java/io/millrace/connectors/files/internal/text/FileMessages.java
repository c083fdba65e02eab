package io.millrace.connectors.files.internal.text;

import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.internal.RowText;
import io.millrace.row.internal.Suggestions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parts that errors and warnings share. */
public final class FileMessages {
    private static final int MAX_VALUE_CHARS = 60;
    private static final int MAX_HINT_CHARS = 500;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private FileMessages() {}

    /** Text from a file, short and in quotes. */
    public static String quote(String text) {
        return "'" + printable(RowText.shorten(text, MAX_VALUE_CHARS)) + "'";
    }

    /** The text with its control characters escaped, so that a terminal does not obey them. */
    public static String printable(String text) {
        return CONTROL.matcher(text).replaceAll(found -> switch (found.group()) {
            case "\t" -> "\\\\t";
            case "\n" -> "\\\\n";
            default -> "\\\\x" + HexFormat.of().toHexDigits((byte) found.group().charAt(0));
        });
    }

    /** A sentence with the known name that is closest, or with the known names. */
    public static String hint(String name, Collection<String> known, String plural) {
        return RowText.shorten(printable(Suggestions.hint(name, known, plural)), MAX_HINT_CHARS);
    }

    public static Diagnostic badRow(String message, Remedy... remedies) {
        return Diagnostic.of(Diagnostic.Code.BAD_ROW, message, remedies);
    }

    public static String column(int index, String name) {
        return "column " + (index + 1) + " (" + printable(RowText.shorten(name, MAX_VALUE_CHARS)) + ")";
    }

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static Diagnostic tooLong(int maxRowBytes) {
        return badRow(
                "the row is longer than the limit of " + maxRowBytes + " bytes",
                Remedy.of("shorten it"),
                FileRemedies.MAX_ROW_SIZE.advise("raise"));
    }

    /** What is wrong with a line that came along when the data was copied from a page; null for any other. */
    public static @Nullable Diagnostic codeFence(String line, Quoting quoting) {
        return line.startsWith("```")
                ? badRow(quoting.quote(line) + " is a Markdown code fence, not a row: remove the line")
                : null;
    }

    /** Why a file operation failed, without the path that the JDK puts in its messages. */
    public static String reason(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return "permission is denied";
        }
        if (failure instanceof NoSuchFileException) {
            return "its folder does not exist";
        }
        String reason = failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
        return reason != null ? reason : failure.getClass().getSimpleName();
    }
}
