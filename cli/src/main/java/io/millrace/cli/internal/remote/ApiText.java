package io.millrace.cli.internal.remote;

import io.millrace.server.internal.api.Column;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Formats the API's values for a person. */
final class ApiText {
    /** For a figure that is not known. */
    static final String NONE = "-";

    private ApiText() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    static String columns(List<Column> columns) {
        return columns.stream()
                .map(column -> column.getName() + " " + column.getType())
                .collect(Collectors.joining(", "));
    }

    static String time(long ms) {
        return Instant.ofEpochMilli(ms).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String rate(double perSecond) {
        return figure(perSecond);
    }

    static String micros(double us) {
        double size = Math.abs(us);
        if (size < 1e3) {
            return figure(us) + "us";
        }
        if (size < 1e6) {
            return figure(us / 1e3) + "ms";
        }
        double seconds = us / 1e6;
        if (size < 120e6) {
            return figure(seconds) + "s";
        }
        if (size < 7200e6) {
            return figure(seconds / 60) + "m";
        }
        return size < 48 * 3600e6 ? figure(seconds / 3600) + "h" : figure(seconds / 86_400) + "d";
    }

    static String bytes(long bytes) {
        int power = bytes < 1 << 10 ? 0 : bytes < 1 << 20 ? 1 : bytes < 1 << 30 ? 2 : 3;
        return figure((double) bytes / (1L << (10 * power)))
                + List.of("B", "KiB", "MiB", "GiB").get(power);
    }

    private static String figure(double value) {
        return String.format(Locale.ROOT, Math.abs(value) < 10 && value != Math.rint(value) ? "%.1f" : "%.0f", value);
    }
}
