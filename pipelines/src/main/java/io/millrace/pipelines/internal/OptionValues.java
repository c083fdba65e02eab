package io.millrace.pipelines.internal;

import io.millrace.connectors.api.ConnectorOption;
import io.millrace.engine.Durability;
import io.millrace.engine.JournalOptions;
import io.millrace.query.internal.syntax.DurationText;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.internal.convert.TimestampText;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns the values of options into what they stand for, or says what they should have been. */
public final class OptionValues {
    private static final Pattern SIZE = Pattern.compile("(\\d{1,9}) ?(?:([kmg])i?)?b?", Pattern.CASE_INSENSITIVE);

    private OptionValues() {}

    /** The constant of this name, in any letter case. */
    public static <E extends Enum<E>> E oneOf(String option, String value, Class<E> type) {
        Map<String, E> known = new LinkedHashMap<>();
        EnumSet.allOf(type).forEach(constant -> known.put(constant.name().toLowerCase(Locale.ROOT), constant));
        return oneOf(option, value, known);
    }

    public static <T> T oneOf(String option, String value, Map<String, T> known) {
        return UsageException.wording(() -> ConnectorOption.oneOf(option, value, known));
    }

    /** Adds an output to skip, given as SINK=ID. */
    public static JournalOptions skippingOutput(JournalOptions journal, String output) {
        if (!output.matches(".+=\\d{1,18}")) {
            throw new UsageException("the output to skip can't be '" + output + "': give SINK=ID, as the failure did");
        }
        int split = output.lastIndexOf('=');
        return journal.skipOutput(output.substring(0, split), Long.parseLong(output.substring(split + 1)));
    }

    public static Durability durability(String option, String value) {
        return oneOf(option, value, Map.of("process", Durability.PROCESS_CRASH, "power", Durability.POWER_LOSS));
    }

    /** A size such as 512k, 64MB or 2GiB, in powers of 1024. */
    public static long bytes(String option, String value) {
        Matcher size = SIZE.matcher(value);
        if (!size.matches()) {
            throw new UsageException(option + " can't be '" + value + "': give a size such as 512k, 64m or 2g");
        }
        int power = size.group(2) == null ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        return Long.parseLong(size.group(1)) << (10 * power);
    }

    /** A length of time as a query writes it, such as 30s or 1h30m. */
    public static Duration duration(String option, String value) {
        try {
            return DurationText.parse(value, option);
        } catch (ValidationException refusal) {
            throw new UsageException(String.valueOf(refusal.getMessage()));
        }
    }

    /** A time with its year first, which is UTC unless it says otherwise. */
    public static Optional<Instant> time(String value) {
        long timeNs = new TimestampText().parse(value);
        return timeNs == TimestampText.INVALID ? Optional.empty() : Optional.of(Instant.ofEpochSecond(0, timeNs));
    }

    /** A factor above 0, such as 10x or 0.5. */
    public static double factor(String option, String value) {
        double factor = value.matches("(\\d{1,9}\\.?\\d{0,9}|\\.\\d{1,9})[xX]?")
                ? Double.parseDouble(value.replaceFirst("[xX]", ""))
                : 0;
        if (factor == 0) {
            throw new UsageException(option + " can't be '" + value + "': give a factor above 0, such as 10x or 0.5x");
        }
        return factor;
    }

    /** CPUs as Linux lists them, such as 1 or 2,4-6. */
    public static int[] cpus(String option, String value) {
        return Arrays.stream(value.split(",", -1))
                .flatMapToInt(range -> {
                    int[] ends = range.matches("\\d{1,4}(-\\d{1,4})?")
                            ? Arrays.stream(range.split("-", -1))
                                    .mapToInt(Integer::parseInt)
                                    .toArray()
                            : new int[0];
                    if (ends.length == 0 || ends[0] > ends[ends.length - 1]) {
                        throw new UsageException(
                                option + " can't be '" + value + "': give CPU numbers such as 1 or 2,4-6");
                    }
                    return IntStream.rangeClosed(ends[0], ends[ends.length - 1]);
                })
                .toArray();
    }
}
