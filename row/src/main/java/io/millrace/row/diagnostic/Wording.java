package io.millrace.row.diagnostic;

import java.util.Optional;

/** How one front end names settings. Any thread may use it. */
@FunctionalInterface
public interface Wording {
    /** By the methods of the Java API. */
    Wording JAVA = (setting, value) -> Optional.of(
            setting.method() + (value.isEmpty() ? "" : "(" + setting.arguments().apply(value) + ")"));

    /** The setting with its value, which may be empty. The result is empty if this front end lacks the setting. */
    Optional<String> spell(Setting setting, String value);
}
