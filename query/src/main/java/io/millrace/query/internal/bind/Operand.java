package io.millrace.query.internal.bind;

import io.millrace.query.internal.syntax.Span;

/** One use of a term. A refusal points here, and not at the term's first use. */
public record Operand(Term term, Span span) {
    /** Describes it for a message, such as {@code side is STRING}. */
    public String described() {
        return span.brief() + " is " + term.type();
    }
}
