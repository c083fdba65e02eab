package io.millrace.query.internal.runtime.text;

import io.millrace.query.internal.runtime.scalar.BadArgumentException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rejects the patterns that would exhaust RE2/J's memory or stack. RE2/J has no limits of its own: it expands counted
 * repeats, and recurses through the result both to compile and to match. This class parses just enough syntax to
 * measure a pattern, and leaves errors to RE2/J.
 */
public final class RegexLimits {
    public static final int MAX_CHARS = 10_000;
    public static final int MAX_NESTING = 100;

    /**
     * A character, class or bar is 1 step, a group 3, and each repeat that may be left out 2 more. The weights follow the stack
     * that RE2/J needs for each: the worst pattern takes about 300 KiB.
     */
    public static final int MAX_STEPS = 1000;

    private static final Pattern COUNT = Pattern.compile("\\{(\\d{1,9})(,(\\d{0,9}))?}");
    private static final Pattern FLAGS = Pattern.compile("\\(\\?([imsU-]*)([:)])");
    private static final Pattern NAME = Pattern.compile("\\(\\?P?<\\w*>");
    private static final Pattern CLASS = Pattern.compile("\\\\([dDsSwW]|[pP](\\{[^}]*}|.))");
    private static final Pattern HEX = Pattern.compile("\\\\x\\{0*(\\p{XDigit}{1,6})}");

    // RE2/J's case folding never ends for these old Cyrillic letters, which its tables lack and the JDK's have.
    private static final int FIRST_UNFOLDABLE = 0x1C80;
    private static final int LAST_UNFOLDABLE = 0x1C88;

    private final String pattern;
    private final Matcher matcher;

    /** The steps before each open group. */
    private final Deque<Long> groups = new ArrayDeque<>();

    private int at;
    private long steps;

    /** The steps of what a repeat here would repeat. */
    private long lastSteps;

    private boolean anyCase;

    private RegexLimits(String pattern) {
        this.pattern = pattern;
        matcher = COUNT.matcher(pattern);
    }

    static void check(String pattern) {
        if (pattern.codePointCount(0, pattern.length()) > MAX_CHARS) {
            throw new BadArgumentException("a regular expression of at most " + MAX_CHARS + " characters");
        }
        RegexLimits limits = new RegexLimits(pattern);
        while (limits.at < pattern.length()) {
            limits.readItem();
            if (limits.steps > MAX_STEPS) {
                throw new BadArgumentException(
                        "a regular expression of at most " + MAX_STEPS + " steps with its repeats written out");
            }
        }
    }

    private void readItem() {
        if (take(COUNT)) {
            long least = Long.parseLong(matcher.group(1));
            String upTo = matcher.group(3);
            long most = upTo == null ? least : upTo.isEmpty() ? least + 1 : Long.parseLong(upTo);
            repeat(Math.max(1, most), 2 * Math.max(0, most - least));
        } else if (take("*") || take("+") || take("?")) {
            repeat(1, 2);
        } else if (take(FLAGS)) {
            anyCase |= matcher.group(1).contains("i");
            if (matcher.group(2).equals(":")) {
                open();
            }
        } else if (take(NAME) || take("(")) {
            open();
        } else if (!groups.isEmpty() && take(")")) {
            steps += 3;
            lastSteps = steps - groups.pop();
        } else if (take("|")) {
            steps++;
        } else if (take("\\Q")) {
            while (at < pattern.length() && !take("\\E")) {
                atom(plain());
            }
        } else if (take("[")) {
            readClass();
            atom(0);
        } else {
            atom(take(CLASS) ? 0 : character());
        }
    }

    private void readClass() {
        take("^");
        for (boolean first = true; at < pattern.length() && (first || !take("]")); first = false) {
            int nameEnd = pattern.startsWith("[:", at) ? pattern.indexOf(":]", at) : -1;
            if (nameEnd >= 0) {
                at = nameEnd + 2;
            } else if (!take(CLASS)) {
                int low = character();
                checkFolding(low, !pattern.startsWith("-]", at) && take("-") ? character() : low);
            }
        }
    }

    private void open() {
        groups.push(steps);
        if (groups.size() > MAX_NESTING) {
            throw new BadArgumentException("a regular expression with groups nested at most " + MAX_NESTING + " deep");
        }
    }

    private void repeat(long copies, long branches) {
        steps += lastSteps * (copies - 1) + branches;
        lastSteps = lastSteps * copies + branches;
    }

    private void atom(int codePoint) {
        checkFolding(codePoint, codePoint);
        steps++;
        lastSteps = 1;
    }

    private void checkFolding(int low, int high) {
        if (anyCase && low <= LAST_UNFOLDABLE && high >= FIRST_UNFOLDABLE) {
            throw new BadArgumentException(
                    "a regular expression with no letter or range that takes in U+1C80 to U+1C88 after (?i)");
        }
    }

    /** An escape other than {@code \x{...}} stands for a low code point, and so does the letter after its backslash. */
    private int character() {
        if (take(HEX)) {
            return Integer.parseInt(matcher.group(1), 16);
        }
        take("\\");
        return plain();
    }

    private int plain() {
        int codePoint = at < pattern.length() ? pattern.codePointAt(at) : 0;
        at = Math.min(pattern.length(), at + Character.charCount(codePoint));
        return codePoint;
    }

    private boolean take(String text) {
        boolean found = pattern.startsWith(text, at);
        at += found ? text.length() : 0;
        return found;
    }

    private boolean take(Pattern syntax) {
        boolean found = matcher.usePattern(syntax).region(at, pattern.length()).lookingAt();
        at = found ? matcher.end() : at;
        return found;
    }
}
