package io.millrace.query;

import io.millrace.engine.RowStream;
import io.millrace.engine.Source;
import io.millrace.query.internal.script.InputBinding;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Binds a {@link Query}'s inputs by name, in any letter case. Immutable: each method gives a changed copy.
 *
 * <p>A stream has the time that the query's options give it. A table has none: a JOIN looks each row up in it at once,
 * and each of its rows replaces the one of the same key.
 */
public final class Inputs {
    private static final Inputs NONE = new Inputs(Map.of(), Set.of());

    private final Map<String, InputBinding> feeds;
    private final Set<String> tables;

    private Inputs(Map<String, InputBinding> feeds, Set<String> tables) {
        this.feeds = feeds;
        this.tables = tables;
    }

    /** No inputs so far. */
    public static Inputs none() {
        return NONE;
    }

    /** A stream that publishers feed. */
    public Inputs stream(String name, Schema schema) {
        return with(name, new InputBinding(schema, null, null, false));
    }

    /** A stream that the job reads from a source. */
    public Inputs stream(String name, Source source) {
        return with(name, new InputBinding(source.schema(), source, null, false));
    }

    /** A stream that the pipeline has already, with its own time. */
    public Inputs stream(String name, RowStream stream) {
        return with(name, new InputBinding(stream.schema(), null, stream, false));
    }

    /** A table whose rows give its schema, for a {@link QueryRun}. */
    public Inputs table(String name) {
        return new Inputs(
                feeds, Stream.concat(tables.stream(), Stream.of(key(name))).collect(Collectors.toSet()));
    }

    /** A table that publishers feed. */
    public Inputs table(String name, Schema schema) {
        return with(name, new InputBinding(schema, null, null, true)).table(name);
    }

    /** A table that is read to its end before any stream's first row. Unless it is a topic, only LOOKUP JOIN lets it repeat a key. */
    public Inputs table(String name, Source source) {
        return with(name, new InputBinding(source.schema(), source, null, true)).table(name);
    }

    /** A table that a stream of the pipeline keeps up to date. */
    public Inputs table(String name, RowStream stream) {
        return with(name, new InputBinding(stream.schema(), null, stream, true)).table(name);
    }

    boolean isTable(InputDeclaration input) {
        return input.isDeclaredTable() || tables.contains(key(input.name()));
    }

    Optional<Schema> schemaOf(InputDeclaration input) {
        return Optional.ofNullable(feeds.get(key(input.name())))
                .map(InputBinding::schema)
                .or(input::columns);
    }

    Map<InputDeclaration, InputBinding> feeds(List<InputDeclaration> reads) {
        List<String> names = reads.stream().map(read -> read.name()).toList();
        checkNames(names);
        Map<InputDeclaration, InputBinding> byRead = new HashMap<>();
        for (InputDeclaration read : reads) {
            String key = key(read.name());
            byRead.put(
                    read,
                    Optional.ofNullable(feeds.get(key))
                            .or(() -> read.columns()
                                    .map(columns -> new InputBinding(columns, null, null, tables.contains(key))))
                            .orElseThrow(() -> new ValidationException(
                                    read.span(),
                                    "nothing says what " + Span.quote(read.name())
                                            + " holds: give it in Inputs, or list its columns with CREATE STREAM")));
        }
        return byRead;
    }

    /** Refuses streams with a source or from a pipeline, which a {@link QueryRun} would never read. */
    void checkAlone() {
        feeds.forEach((name, feed) -> {
            if (feed.stream() != null || (feed.source() != null && !feed.isTable())) {
                throw new IllegalArgumentException("the rows of '" + name
                        + "' would have to come from emit: give its schema, or use addTo(pipeline, inputs)");
            }
        });
    }

    void checkNames(List<String> names) {
        for (String given :
                Stream.concat(feeds.keySet().stream(), tables.stream()).toList()) {
            if (names.stream().noneMatch(name -> key(name).equals(given))) {
                throw unknown(given, names);
            }
        }
    }

    static IllegalArgumentException unknown(String name, Collection<String> known) {
        return new IllegalArgumentException(
                "the query reads no input '" + name + "'. " + Suggestions.hint(name, known, "inputs"));
    }

    private Inputs with(String name, InputBinding feed) {
        Map<String, InputBinding> more = new HashMap<>(feeds);
        if (more.put(key(name), feed) != null) {
            throw new IllegalArgumentException("the input '" + name + "' is given twice: keep one");
        }
        return new Inputs(more, tables);
    }

    private static String key(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
