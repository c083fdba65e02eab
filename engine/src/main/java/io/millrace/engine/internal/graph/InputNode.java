package io.millrace.engine.internal.graph;

import io.millrace.engine.PartitionedSource;
import io.millrace.engine.Source;
import io.millrace.engine.internal.time.TimeReader;
import io.millrace.engine.internal.time.TimeSpec;
import io.millrace.engine.tooling.EventTimeReader;
import io.millrace.row.Schema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where rows enter, from publishers or from a source. */
public final class InputNode extends Node {
    private final @Nullable TimeSpec time;
    private @Nullable Source source;
    private final boolean loadsFirst;
    private final Schema declared;
    private final PipelineKey maskKey;

    InputNode(
            String name,
            Schema declared,
            @Nullable TimeSpec time,
            @Nullable Source source,
            boolean loadsFirst,
            PipelineKey maskKey) {
        super(name, List.of(), declared.withKeptDigits(), time == null ? Set.of() : Set.of(Trait.EVENT_TIME));
        this.declared = declared;
        this.maskKey = maskKey;
        this.time = time;
        this.source = source;
        this.loadsFirst = loadsFirst;
    }

    /** The schema of the rows that its publishers or its source fill. It may lack the fields of kept digits, which come last. */
    public Schema declared() {
        return declared;
    }

    public PipelineKey maskKey() {
        return maskKey;
    }

    public @Nullable TimeSpec time() {
        return time;
    }

    @Override
    public Optional<EventTimeReader> eventTime() {
        return Optional.ofNullable(time)
                .filter(spec -> spec.formula() == null)
                .map(spec -> TimeReader.of(schema(), spec));
    }

    @Override
    public boolean computesTime() {
        return time != null && time.formula() != null;
    }

    @Override
    public @Nullable Source source() {
        return source;
    }

    /** Puts the source that a job is reading in the place of its own, for an update. */
    public void readFrom(Source running) {
        source = running;
    }

    /** Whether its source is read to the end before any other input's first row. */
    public boolean loadsFirst() {
        return loadsFirst;
    }

    /** Whether it is read on a thread of its own. */
    public boolean isLive() {
        return (source != null && source.isLive() && !loadsFirst) || staysCurrent();
    }

    /** Whether it is a table that is loaded first, and whose source then goes on with its changes. */
    public boolean staysCurrent() {
        return loadsFirst && source instanceof PartitionedSource partitioned && partitioned.keepsTableCurrent();
    }

    /** 0 for an input that is never idle. */
    public long idleTimeoutNs() {
        return time == null ? 0 : time.idleTimeoutNs();
    }

    @Override
    public String detail() {
        return (source == null ? "input from publishers" : loadsFirst ? "table from a source" : "input from a source")
                + (time == null ? "" : ", " + time);
    }
}
