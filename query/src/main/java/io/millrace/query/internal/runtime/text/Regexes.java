package io.millrace.query.internal.runtime.text;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.millrace.query.internal.runtime.scalar.ArgumentParser;
import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import io.millrace.query.internal.runtime.scalar.ParsedArgumentSite;
import io.millrace.row.internal.Text;
import io.millrace.row.internal.TextBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Regular expressions, by RE2/J, which allocates a few small objects for each search: a view of the input, a copy of the groups' bounds, and an entry
 * of its pool. Its API lets none of them be reused, and the JDK's matcher, which needs none, can take exponential time.
 */
public final class Regexes extends ParsedArgumentSite<Pattern> {
    private final TextBuffer out = new TextBuffer(false);
    private final Text part = Text.view(false);
    private final StringBuilder chars = new StringBuilder();
    private @Nullable Matcher reused;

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
        return matcher(text, pattern).find();
    }

    public Text extract(Text text, Text pattern, long number) {
        Matcher matcher = matcher(text, pattern);
        try {
            int group = group(matcher.pattern(), number);
            if (!matcher.find() || matcher.start(group) < 0) {
                return out.clear();
            }
            // Where each char is one byte, the match lies at the same place in the text.
            return chars.length() == text.length()
                    ? part.slice(text, matcher.start(group), matcher.end(group))
                    : out.clear().put(matcher.group(group));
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

    /** A matcher over a copy of the text. Both are reused, so that ASCII makes no garbage but RE2/J's own. */
    @SuppressWarnings("ReferenceEquality") // A pattern is compiled again only when its text changes.
    private Matcher matcher(Text text, Text pattern) {
        chars.setLength(0);
        for (int at = 0; at < text.length(); at++) {
            if (text.byteAt(at) >= 0x80) {
                chars.append(part.slice(text, at, text.length()));
                break;
            }
            chars.append((char) text.byteAt(at));
        }
        Pattern compiled = read(pattern);
        if (reused == null || reused.pattern() != compiled) {
            reused = compiled.matcher(chars);
        }
        return reused.reset();
    }
}
