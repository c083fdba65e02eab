package io.millrace.row.diagnostic;

import java.util.Optional;

/**
 * One way to fix what a {@link Diagnostic} reports. Immutable.
 *
 * @param advice an instruction, which the setting's name completes: "read the file with"
 * @param value what to set it to, as a user types it in a pipeline file; empty for a switch, or if the user has to choose
 */
public record Remedy(String advice, Optional<Setting> setting, String value) {
    /** A remedy whose advice names no setting. */
    public static Remedy of(String advice) {
        return new Remedy(advice, Optional.empty(), "");
    }

    /** The advice, completed by the setting's name in a wording; empty if that wording's users lack the setting. */
    public Optional<String> text(Wording wording) {
        return setting.isEmpty()
                ? Optional.of(advice)
                : wording.spell(setting.get(), value).map(spelled -> advice + " " + spelled);
    }
}
