package io.millrace.pipelines.internal.file;

import io.millrace.pipelines.internal.document.SourcedText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads the entries of a list in which people also put commas, between two entries on a line or after one. */
final class CommaLists {
    /** The settings that list fields or expressions. */
    private static final Set<String> SETTINGS =
            Set.of("fields", "aggregates", "by", "on", "rightOn", "key", "define", "measures", "subsets");

    private CommaLists() {}

    static List<SourcedText> entriesOf(String setting, List<SourcedText> written) {
        return SETTINGS.contains(setting)
                ? written.stream()
                        .flatMap(text -> split(text).stream())
                        .map(entry -> setting.equals("key") ? unquoted(entry) : entry)
                        .toList()
                : written;
    }

    /** A comma within brackets, quotes or a comment parts nothing. */
    private static List<SourcedText> split(SourcedText text) {
        String value = text.value();
        List<SourcedText> entries = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (int at = 0; at < value.length(); at = endOfToken(value, at)) {
            char c = value.charAt(at);
            depth += "([{".indexOf(c) >= 0 ? 1 : ")]}".indexOf(c) >= 0 ? -1 : 0;
            if (c == ',' && depth == 0) {
                entries.add(stripped(text, start, at));
                start = at + 1;
            }
        }
        entries.add(stripped(text, start, value.length()));
        entries.removeIf(entry -> entry.length() == 0);
        return start == 0 || entries.isEmpty() ? List.of(text) : entries;
    }

    private static int endOfToken(String text, int at) {
        char c = text.charAt(at);
        String closer = "'\"`".indexOf(c) >= 0
                ? String.valueOf(c)
                : text.startsWith("--", at) ? "\n" : text.startsWith("/*", at) ? "*/" : "";
        int found = text.indexOf(closer, at + 1);
        return found < 0 ? text.length() : found + closer.length();
    }

    private static SourcedText stripped(SourcedText text, int from, int to) {
        String part = text.value().substring(from, to);
        int start = to - part.stripLeading().length();
        return text.slice(start, start + part.strip().length());
    }

    /** A key is a bare name, and needs backticks only around a comma. */
    private static SourcedText unquoted(SourcedText name) {
        return name.value().matches("`[^`]+`") ? name.slice(1, name.length() - 1) : name;
    }
}
