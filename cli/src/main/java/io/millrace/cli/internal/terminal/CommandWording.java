package io.millrace.cli.internal.terminal;

import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Wording;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names settings by their flags, ready to paste into a shell. */
public enum CommandWording implements Wording {
    INSTANCE;

    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\w.,:=/@-]+");

    @Override
    public Optional<String> spell(Setting setting, String value) {
        if (setting.scope() == Setting.Scope.CODE) {
            return Optional.empty();
        }
        String flag = (setting.scope() == Setting.Scope.SINK ? "--output-" : "--")
                + setting.name().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        if (value.isEmpty()) {
            return Optional.of(flag);
        }
        String typed = setting.input().isEmpty() ? value : setting.input() + "=" + value;
        return Optional.of(flag + " "
                + (NEEDS_NO_QUOTES.matcher(typed).matches() ? typed : "'" + typed.replace("'", "'\\''") + "'"));
    }
}
