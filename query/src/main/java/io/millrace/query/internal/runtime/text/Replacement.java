package io.millrace.query.internal.runtime.text;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.row.internal.TextBuffer;
import java.util.ArrayList;
import java.util.List;

/** What takes the place of each match: texts, with a group of the match between each two. Immutable. */
public final class Replacement {
    private static final java.util.regex.Pattern REFERENCE =
            java.util.regex.Pattern.compile("\\$(?:\\$|\\{(\\w+)}|(\\d+|\\w+))|\\\\([1-9])");

    private final List<String> texts = new ArrayList<>();
    private final List<Integer> groups = new ArrayList<>();

    private Replacement() {}

    /** It throws {@link BadArgumentException} where a {@code $} names a group that the pattern lacks. */
    public static Replacement of(Pattern pattern, String template) {
        Replacement result = new Replacement();
        StringBuilder text = new StringBuilder();
        java.util.regex.Matcher reference = REFERENCE.matcher(template);
        while (reference.find()) {
            String digit = reference.group(3);
            String name = reference.group(1) != null ? reference.group(1) : reference.group(2);
            if (digit != null && Integer.parseInt(digit) > pattern.groupCount()) {
                continue;
            }
            reference.appendReplacement(text, "");
            if (digit == null && name == null) {
                text.append('$');
            } else {
                result.groups.add(group(pattern, digit != null ? digit : name));
                result.texts.add(text.toString());
                text.setLength(0);
            }
        }
        result.texts.add(reference.appendTail(text).toString());
        return result;
    }

    void putInto(TextBuffer out, Matcher match) {
        for (int i = 0; i < groups.size(); i++) {
            String group = match.group(groups.get(i));
            out.put(texts.get(i)).put(group == null ? "" : group);
        }
        out.put(texts.get(groups.size()));
    }

    private static int group(Pattern pattern, String name) {
        boolean numbered = name.length() < 10 && name.chars().allMatch(Character::isDigit);
        int number = numbered ? Integer.parseInt(name) : pattern.namedGroups().getOrDefault(name, -1);
        if (number < 0 || number > pattern.groupCount()) {
            throw new BadArgumentException(
                    "a replacement that names only the pattern's groups, with $$ for a dollar sign");
        }
        return number;
    }
}
