package io.millrace.patternreference;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A random row pattern, which prints as SQL writes it. */
public sealed interface Regex {
    int UNBOUNDED = -1;

    /** One row of a variable. */
    record Letter(String name) implements Regex {
        @Override
        public String toString() {
            return name;
        }
    }

    /** Parts in turn (a space), of which any one will do (a bar), or in any order (a comma). */
    record Joined(char by, List<Regex> parts) implements Regex {
        @Override
        public String toString() {
            return parts.stream()
                    .map(Regex::toString)
                    .collect(Collectors.joining(by == ' ' ? " " : " " + by + " ", by == ',' ? "PERMUTE(" : "(", ")"));
        }
    }

    /** A part whose rows are not shown. */
    record Hidden(Regex part) implements Regex {
        @Override
        public String toString() {
            return "{- " + part + " -}";
        }
    }

    /** A part under a quantifier. */
    record Times(Regex part, int least, int most, boolean isGreedy) implements Regex {
        @Override
        public String toString() {
            String count = most == UNBOUNDED
                    ? least == 0 ? "*" : least == 1 ? "+" : "{" + least + ",}"
                    : least == 0 ? most == 1 ? "?" : "{," + most + "}" : "{" + least + "," + most + "}";
            return (part instanceof Times ? "(" + part + ")" : part) + count + (isGreedy ? "" : "?");
        }
    }

    static Regex any(Random random, int depth, boolean mayHide) {
        int kind = depth == 0 ? 0 : random.nextInt(20);
        if (kind < 3) {
            return new Letter(String.valueOf((char) ('A' + random.nextInt(4))));
        }
        if (kind < 11) {
            int least = random.nextInt(5) / 2;
            int most = random.nextBoolean() ? UNBOUNDED : Math.max(1, least + random.nextInt(3));
            return new Times(any(random, depth - 1, mayHide), least, most, random.nextInt(3) > 0);
        }
        if (kind == 11) {
            return mayHide ? new Hidden(any(random, depth - 1, true)) : any(random, depth, false);
        }
        char by = kind < 16 ? ' ' : kind < 19 ? '|' : ',';
        return new Joined(
                by,
                Stream.generate(() -> by == '|' && random.nextInt(12) == 0
                                ? new Joined(' ', List.of())
                                : any(random, by == ',' ? Math.min(1, depth - 1) : depth - 1, mayHide))
                        .limit(2L + random.nextInt(2))
                        .toList());
    }

    default Stream<String> letters() {
        if (this instanceof Joined joined) {
            return joined.parts.stream().flatMap(Regex::letters);
        }
        if (this instanceof Letter letter) {
            return Stream.of(letter.name);
        }
        return (this instanceof Hidden hidden ? hidden.part : ((Times) this).part).letters();
    }
}
