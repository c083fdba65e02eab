package io.millrace.query.internal.runtime.text;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.query.internal.runtime.scalar.ParsedArgumentSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;

/** Regular expressions, by RE2/J. It allocates. */
public final class Regexes extends ParsedArgumentSite<Pattern> {
    private final TextBuffer out = new TextBuffer(false);

    public Regexes(Context context, ArgumentParser<Pattern> parser) {
        super(context, parser);
    }

    public static Pattern compile(String pattern) {
        RegexLimits.check(pattern);
        try {
            return Pattern.compile(pattern);
        } catch (PatternSyntaxException e) {
            throw new BadArgumentException("a regular expression in RE2's syntax (" + e.getDescription() + ")");
        }
    }

    public static int group(Pattern pattern, long number) {
        if (number < 0 || number > pattern.groupCount()) {
            throw new BadArgumentException("a group's number from 0 to " + pattern.groupCount());
        }
        return (int) number;
    }

    public boolean matches(Text text, Text pattern) {
        return read(pattern).matcher(text.toString()).find();
    }

    public Text extract(Text text, Text pattern, long number) {
        Matcher matcher = read(pattern).matcher(text.toString());
        try {
            int group = group(matcher.pattern(), number);
            String found = matcher.find() ? matcher.group(group) : null;
            return out.clear().put(found == null ? "" : found);
        } catch (BadArgumentException invalid) {
            throw mismatch(invalid.wanted(), number);
        }
    }

    /** RE2/J's own replaceAll steps into a surrogate pair after an empty match, and its result has no limit. */
    public Text replace(Text text, Text pattern, Text replacement) {
        String input = text.toString();
        Matcher matcher = read(pattern).matcher(input);
        Replacement parts;
        try {
            parts = Replacement.of(matcher.pattern(), replacement.toString());
        } catch (BadArgumentException invalid) {
            throw mismatch(invalid.wanted(), replacement);
        }
        out.clear();
        int copied = 0;
        int from = 0;
        while (from <= input.length() && matcher.find(from)) {
            int end = matcher.end();
            // An empty match right after another does not count.
            if (end > copied || from == 0) {
                parts.putInto(out.put(input.substring(copied, matcher.start())), matcher);
                copied = end;
            }
            boolean empty = end == matcher.start();
            from = !empty ? end : end < input.length() ? input.offsetByCodePoints(end, 1) : end + 1;
        }
        return out.put(input.substring(copied));
    }
}
