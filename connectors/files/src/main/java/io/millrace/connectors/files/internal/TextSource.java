package io.millrace.connectors.files.internal;

import io.millrace.connectors.files.internal.text.FileMessages;
import io.millrace.engine.internal.adapt.StoredSource;
import io.millrace.engine.tooling.DatedSource;
import io.millrace.row.BadRowException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What the sources of every format share: their input, their place in it, and the form of a bad row. */
public abstract class TextSource implements StoredSource, DatedSource {
    protected final TextInput input;
    protected final ReadSettings settings;
    private final Schema schema;
    private boolean followed;
    private boolean hidesTime;

    protected TextSource(TextInput input, ReadSettings settings, Schema schema) {
        this.input = input;
        this.settings = settings;
        this.schema = schema;
    }

    @Override
    public final Schema schema() {
        return schema;
    }

    @Override
    public final long position() {
        return input.line();
    }

    @Override
    public final String describe(long position) {
        return settings.where(position);
    }

    /** Says that its rows come as things happen, so that its silence must hold no other input back. */
    public final TextSource followed(boolean value) {
        followed = value;
        return this;
    }

    @Override
    public final boolean isLive() {
        return followed;
    }

    @Override
    public final boolean isStored() {
        return !followed && !settings.live();
    }

    @Override
    public final Optional<TimeColumn> timeColumn() {
        return isStored() && !hidesTime ? timeColumns().likeliest(schema) : Optional.empty();
    }

    @Override
    public final void hideTimeColumn() {
        hidesTime = true;
    }

    /** A stream can't be read again, so what it gives now is taken to follow. */
    @Override
    public final boolean resumeAfter(long position) {
        return settings.live();
    }

    @Override
    public final void close() throws IOException {
        input.close();
    }

    /** A source of the same schema for the file that took this one's place. */
    protected abstract TextSource continuedIn(TextInput next, ReadSettings live) throws IOException;

    protected abstract TimeColumns timeColumns();

    /** The names that the first row would give as a header, if nothing but its look made it a row. */
    protected List<String> unprovedNames() {
        return List.of();
    }

    /** Warns of what has been passed over, once reading is at an end. */
    protected abstract void reportSkipped();

    protected final BadRowException badRow(Diagnostic problem) {
        return settings.quoting().badRow(problem.prefixed(describe(position()) + ": "), input.text());
    }

    protected final BadRowException badValue(Field field, Diagnostic problem) {
        return settings.quoting()
                .badRow(
                        problem.prefixed(
                                describe(position()) + ", " + FileMessages.column(field.index(), field.name()) + ": "),
                        input.text());
    }
}
