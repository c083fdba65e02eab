package io.millrace.query.internal.function;

import com.google.re2j.Pattern;
import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.text.Like;
import io.millrace.query.internal.runtime.text.RegexLimits;
import io.millrace.query.internal.runtime.text.Regexes;
import io.millrace.query.internal.runtime.text.Replacement;
import io.millrace.row.FieldType;
import io.millrace.row.internal.Text;
import java.util.List;

/** LIKE and regular expressions. */
final class PatternFunctions {
    private static final FunctionDefinition.Group TEXT = FunctionDefinition.Group.TEXT;
    private static final CallSite.Maker LIKE = CallSite.Maker.of(Like.class, Like::new);
    private static final ArgumentBinder<Pattern, Regexes> REGEXES =
            new ArgumentBinder<>(Regexes.class, Regexes::new, Regexes::compile);

    private PatternFunctions() {}

    static List<FunctionDefinition> all() {
        return List.of(
                TEXT.define(
                        "like(text, pattern[, escape])",
                        "Whether all of the text fits a pattern in which % is any characters and _ is one."
                                + " The escape character, of which there is none by default, makes the next one plain.",
                        call -> like(call, false)),
                TEXT.define("ilike(text, pattern[, escape])", "As like, in any letter case.", call -> like(call, true)),
                TEXT.define(
                        "regexp_matches(text, regex)",
                        "Whether a regular expression in RE2's syntax matches anywhere in the text. It may have "
                                + RegexLimits.MAX_CHARS + " characters, groups " + RegexLimits.MAX_NESTING
                                + " deep, and " + RegexLimits.MAX_STEPS
                                + " steps (about one a character) with its repeats written out. Allocates.",
                        call -> call.formula(
                                REGEXES.at(call, 1),
                                "~.matches($0, $1)",
                                FieldType.BOOLEAN,
                                call.text(0),
                                call.text(1))),
                TEXT.define(
                                "regexp_extract(text, regex[, group])",
                                "The first match or, given a number from 1, that group of it; '' if there is none. Allocates.",
                                PatternFunctions::extract)
                        .alsoNamed("regexp_substring"),
                TEXT.define(
                        "regexp_replace(text, regex, replacement)",
                        "The text with every match replaced. In the replacement $1, \\1 and ${name} are groups,"
                                + " and $$ is a dollar sign. Allocates.",
                        PatternFunctions::replace));
    }

    private static Term like(FunctionCall call, boolean anyCase) {
        if (call.count() == 2) {
            return call.formula(
                    LIKE, "~.matches($0, $1, " + anyCase + ")", FieldType.BOOLEAN, call.text(0), call.text(1));
        }
        if (call.value(2).constant() instanceof String escape) {
            int codePoint = ArgumentBinder.checked(call, 2, () -> Like.escapeOf(Text.of(escape)));
            if (call.value(1).constant() instanceof String pattern && !Like.isComplete(Text.of(pattern), codePoint)) {
                throw ArgumentBinder.invalid(call, 1, Like.COMPLETE);
            }
        }
        String java = "~.matches($0, $1, $2, " + anyCase + ")";
        return call.formula(LIKE, java, FieldType.BOOLEAN, call.text(0), call.text(1), call.text(2));
    }

    private static Term extract(FunctionCall call) {
        CallSite.Maker site = REGEXES.at(call, 1);
        Term group = CallArguments.wholeOr(call, 2, 0);
        if (call.count() > 2
                && call.value(1).constant() instanceof String regex
                && group.constant() instanceof Long n) {
            ArgumentBinder.checked(call, 2, () -> Regexes.group(Regexes.compile(regex), n));
        }
        return call.formula(site, "~.extract($0, $1, $2)", FieldType.STRING, call.text(0), call.text(1), group);
    }

    private static Term replace(FunctionCall call) {
        CallSite.Maker site = REGEXES.at(call, 1);
        if (call.value(1).constant() instanceof String regex && call.value(2).constant() instanceof String template) {
            ArgumentBinder.checked(call, 2, () -> Replacement.of(Regexes.compile(regex), template));
        }
        return call.formula(site, "~.replace($0, $1, $2)", FieldType.STRING, call.text(0), call.text(1), call.text(2));
    }
}
