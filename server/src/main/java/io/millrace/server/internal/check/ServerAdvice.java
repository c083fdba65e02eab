package io.millrace.server.internal.check;

import io.millrace.pipelines.internal.UsageException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Messages name their fixes by the flags of {@code millrace run}, which a server's users can't give. This says what stands for each. */
public final class ServerAdvice {
    private static final Pattern FLAG = Pattern.compile("--[a-z][a-z-]*");
    private static final Map<String, String> BY_FLAG = Map.ofEntries(
            setting("--schema", "source", "schema"),
            setting("--format", "source", "format"),
            setting("--delimiter", "source", "delimiter"),
            setting("--decimal", "source", "decimal"),
            setting("--date-order", "source", "dateOrder"),
            setting("--encoding", "source", "encoding"),
            setting("--follow", "source", "follow"),
            setting("--table", "source", "table"),
            setting("--key", "sink", "key"),
            setting("--output-format", "sink", "format"),
            Map.entry("--max-row-size", "a server has no --max-row-size, and \"onError\" passes such rows by"),
            Map.entry("--retry-for", "a server needs no --retry-for, and goes on trying"));

    private ServerAdvice() {}

    /** The message without its secrets, and with a word on each flag that it names. */
    public static String shown(String message) {
        String words = FLAG.matcher(message)
                .results()
                .map(flag -> BY_FLAG.get(flag.group()))
                .filter(Objects::nonNull)
                .distinct()
                .collect(Collectors.joining("; "));
        return UsageException.withoutSecrets(words.isEmpty() ? message : message + " (" + words + ")");
    }

    private static Map.Entry<String, String> setting(String flag, String end, String name) {
        return Map.entry(flag, "in a pipeline file, " + flag + " is the " + end + "'s \"" + name + "\"");
    }
}
