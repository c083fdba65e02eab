package io.millrace.query.internal.script;

import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.row.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a program gives for one input: a stream that exists already, a source, or else only a schema, for publishers to feed.
 *
 * @param isTable whether it is there to be looked up
 */
public record InputBinding(
        Schema schema, @Nullable Source source, @Nullable RowStream stream, boolean isTable) {}
