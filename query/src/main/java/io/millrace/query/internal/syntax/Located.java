package io.millrace.query.internal.syntax;

import io.millrace.row.diagnostic.TextPosition;
import java.util.Optional;

/** Something that a user wrote, or that was made from it. */
public interface Located {
    /** Where it starts; empty if it is in no text. */
    Optional<TextPosition> position();
}
