package io.millrace.query;

import io.millrace.query.internal.plan.Read;
import io.millrace.row.Schema;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a {@link Query} says about one of its inputs, from which to open that. Immutable. */
public final class QueryInput {
    private final Read read;

    QueryInput(Read read) {
        this.read = read;
    }

    /** As the query declares it, or else first spells it. It is also the name of the input that the query adds to a pipeline. */
    public String name() {
        return read.name().text();
    }

    /** Whether CREATE TABLE declares it. */
    public boolean isDeclaredTable() {
        return read.isDeclaredTable();
    }

    /** Whether it stands only after JOIN, so that a table will do for it. */
    public boolean canBeTable() {
        return read.canBeTable();
    }

    /** The columns that CREATE lists. */
    public Optional<Schema> declaredSchema() {
        return read.columns();
    }

    /**
     * What the query names of it, as it spells that: each a field, and then the keys that lead into it. A star names nothing, and
     * nor does a name in a join that has no qualifier.
     */
    public Set<List<String>> paths() {
        return read.paths();
    }

    /** The same for the TIMESTAMP option, which holds unless the input is a table. */
    public Optional<List<String>> timePath() {
        return read.timePath();
    }

    /** The zone of its times that have no offset. */
    public ZoneId timeZone() {
        return read.zone();
    }

    @Override
    public String toString() {
        return name();
    }
}
