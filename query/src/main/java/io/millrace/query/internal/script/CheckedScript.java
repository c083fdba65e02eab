package io.millrace.query.internal.script;

import io.millrace.operators.internal.window.WindowColumns;
import io.millrace.query.internal.bind.FunctionRegistry;
import io.millrace.query.internal.mask.ClearLiterals;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.StatementParser;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import io.millrace.row.internal.Suggestions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A script that has passed every check that needs no schema, and whose names are resolved. Immutable. */
public final class CheckedScript {
    private static final int MAX_COPIES = 10_000;

    private final String sql;
    private final Script script;
    private final Set<List<String>> wanted;
    private final @Nullable ClearLiterals clearLiterals;
    private final FunctionRegistry functions;
    private final List<OutputDeclaration> outputs;
    private final List<Script.View> allViews = new ArrayList<>();
    private final Map<String, Script.Declared> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, InputDeclaration> reads = new LinkedHashMap<>();
    private final IdentityHashMap<Select.Source, Script.Union> queries = new IdentityHashMap<>();
    private final IdentityHashMap<Select.Source, InputDeclaration> inputs = new IdentityHashMap<>();
    private final IdentityHashMap<Select, QueryOptions> options = new IdentityHashMap<>();
    private final IdentityHashMap<Select, FieldReferences> mentions = new IdentityHashMap<>();

    /** For each query that the result needs, the field paths that are read from it. */
    private final IdentityHashMap<Script.Union, Set<List<String>>> needed = new IdentityHashMap<>();

    private final TimeAliases aliases;
    private final Set<Script.Union> leading = Collections.newSetFromMap(new IdentityHashMap<>());

    private final IdentityHashMap<Select.Source, Select> readers = new IdentityHashMap<>();
    private final ImpliedTimes impliedTimes = new ImpliedTimes(this);

    public CheckedScript(String sql, FunctionRegistry functions) {
        this(sql, StatementParser.parse(sql), functions, Set.of(), null);
    }

    private CheckedScript(
            String sql,
            Script script,
            FunctionRegistry functions,
            Set<List<String>> wanted,
            @Nullable ClearLiterals clearLiterals) {
        this.wanted = wanted;
        this.clearLiterals = clearLiterals;
        this.sql = sql;
        this.script = script;
        this.functions = functions;
        this.aliases = new TimeAliases(functions);
        script.declared().forEach(declaration -> declared.put(declaration.name().text(), declaration));
        this.outputs = OutputDeclaration.allOf(script, declared);
        script.functions().forEach(functions::requireKnown);
        declared.values().forEach(InputDeclaration::optionsOf);
        List<Script.Union> results =
                outputs.stream().flatMap(OutputDeclaration::queries).toList();
        QueryOptions shared =
                results.stream().map(CheckedScript::optionsOf).reduce(QueryOptions.NONE, QueryOptions::over);
        Map<String, Script.Union> visible = named(script.views(), Map.of(), shared);
        results.forEach(result -> resolve(result, visible, QueryOptions.NONE));
        for (Script.Union result : results) {
            need(result);
            wanted.forEach(path -> want(result, path));
            lead(result);
            copies(result, new IdentityHashMap<>());
        }
        reads.values().forEach(InputDeclaration::checkConnector);
        impliedTimes.settle(needed.keySet().stream()
                .flatMap(union -> union.branches().stream())
                .sorted(Comparator.comparingInt(select -> select.span().start()))
                .toList());
        checkNames();
        outputs.forEach(output -> output.checkNotRead(reads.values(), allViews));
        for (InputDeclaration read : reads.values()) {
            read.computeTimeAlong(aliases.routesOf(read));
            // StreamSQL lets IDLETIMEOUT stand alone, where it changes nothing.
            Optional<Identifier> option = read.options().firstOfEventTime(QueryOptions.Key.IDLETIMEOUT);
            if (option.isPresent() && read.options().timeField() == null && !read.canBeTable()) {
                throw new ValidationException(
                        option.get().span(), option.get().text() + " needs a time field: add TIMESTAMP='name'");
            }
        }
    }

    /** The same script, where its results are read further for these paths. It shares the syntax tree. */
    public CheckedScript wanting(Set<List<String>> paths) {
        return paths.isEmpty() ? this : new CheckedScript(sql, script, functions, paths, null);
    }

    /** The same script for a trial, whose planning collects the clear values that it compares masked fields with. It shares the syntax tree. */
    public CheckedScript collecting(ClearLiterals collected) {
        return new CheckedScript(sql, script, functions, wanted, collected);
    }

    /** Null unless it is planned on trial. */
    public @Nullable ClearLiterals clearLiterals() {
        return clearLiterals;
    }

    /** The script with other literals and comments. */
    public CheckedScript withText(String edited) {
        return new CheckedScript(edited, StatementParser.parse(edited), functions, wanted, null);
    }

    /** The expressions of the views, windows and declarations that no result needs, and which are never bound. */
    public Stream<Expr> unboundExpressions() {
        Set<Select> used = Collections.newSetFromMap(new IdentityHashMap<>());
        needed.keySet().forEach(union -> used.addAll(union.branches()));
        Stream<Expr> computed = declared.values().stream()
                .filter(declaration -> !reads.containsKey(declaration.name().lowerCase()))
                .flatMap(declaration -> declaration.computed().stream().map(Script.Computed::expression));
        return Stream.concat(
                computed,
                options.keySet().stream()
                        .flatMap(select -> Stream.concat(
                                select.unusedWindowParts(), used.contains(select) ? Stream.empty() : select.values())));
    }

    public String sql() {
        return sql;
    }

    /** The inputs that the result needs, starting with that of the first FROM. */
    public List<InputDeclaration> reads() {
        return List.copyOf(reads.values());
    }

    /** Whether each stream but the first is joined by time and is never idle, so that no result can come before all have had a row. */
    public boolean waitsForEveryStream() {
        return needed.keySet().stream()
                        .allMatch(union -> union.branches().size() == 1
                                && union.branches().get(0).additions().stream()
                                        .noneMatch(addition -> addition instanceof Select.Join join
                                                && (join.mode() == Select.Mode.LOOKUP
                                                        || join.source().asOf() != null)))
                && reads.values().stream()
                        .allMatch(read -> read.options()
                                .positive(QueryOptions.Key.IDLETIMEOUT)
                                .isEmpty());
    }

    /** The names that the result's first branch gives its columns by an alias or a field's name, and {@code *} for a star. */
    public Set<String> selectedNames() {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Select.Item item :
                outputs.get(0).inserts().get(0).query().branches().get(0).items()) {
            if (item.alias() != null) {
                names.add(item.alias().text());
            } else if (item.expression() instanceof Expr.Name name) {
                names.add(name.parts().get(name.parts().size() - 1).text());
            } else if (item.expression() instanceof Expr.Star) {
                names.add("*");
            }
        }
        return names;
    }

    /** In the order in which they are first named. */
    public List<OutputDeclaration> outputs() {
        return outputs;
    }

    /** That of a bare SELECT is empty. */
    public List<String> outputNames() {
        return outputs.stream().map(OutputDeclaration::name).toList();
    }

    /**
     * The columns that come first in an input's rows, in whatever order its source has them. As in Flink they are those of CREATE
     * TABLE, since an INSERT takes a star's columns by position. A table that a bare SELECT joins keeps its own order.
     */
    public List<Field> firstColumnsOf(InputDeclaration read) {
        boolean isOrdered = read.isCreatedAsTable()
                && (!read.isDeclaredTable() || outputs.get(0).target() != null);
        return read.columns().filter(unused -> isOrdered).map(Schema::fields).orElse(List.of());
    }

    /** Whether an INSERT gives this SELECT's columns other names, by their positions. */
    public boolean isRenamed(Select select) {
        return outputs.stream()
                .anyMatch(output -> output.inserts().stream()
                        .filter(insert ->
                                output.columns() != null || !insert.columns().isEmpty())
                        .anyMatch(insert -> insert.query().branches().contains(select)));
    }

    public FunctionRegistry functions() {
        return functions;
    }

    /** The subquery or view that a source stands for; null for an input. */
    public Script.@Nullable Union queryOf(Select.Source source) {
        return queries.get(source);
    }

    public InputDeclaration inputOf(Select.Source source) {
        return Objects.requireNonNull(inputs.get(source));
    }

    /** A SELECT's options, with those of the queries around it as defaults. */
    public QueryOptions optionsOf(Select select) {
        return Objects.requireNonNull(options.get(select));
    }

    /** The SELECT whose FROM has this source. */
    public Select readerOf(Select.Source source) {
        return Objects.requireNonNull(readers.get(source));
    }

    public ImpliedTimes impliedTimes() {
        return impliedTimes;
    }

    /** WITH after one branch of a union holds for the others too. */
    private static QueryOptions optionsOf(Script.Union union) {
        return union.branches().stream()
                .map(select -> QueryOptions.of(select.tail().options()))
                .reduce(QueryOptions.NONE, QueryOptions::over);
    }

    private Map<String, Script.Union> named(
            List<Script.View> views, Map<String, Script.Union> outer, QueryOptions around) {
        Map<String, Script.Union> visible = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        visible.putAll(outer);
        for (Script.View view : views) {
            resolve(view.query(), visible, around);
            visible.put(view.name().text(), view.query());
            allViews.add(view);
        }
        return visible;
    }

    private void resolve(Script.Union union, Map<String, Script.Union> outer, QueryOptions around) {
        QueryOptions shared = optionsOf(union).over(around);
        Map<String, Script.Union> visible = named(union.views(), outer, shared);
        for (Select select : union.branches()) {
            QueryOptions own = QueryOptions.of(select.tail().options()).over(shared);
            options.put(select, own);
            mentions.put(select, new FieldReferences(select, functions));
            Stream.ofNullable(select.grouping().window()).forEach(window -> WindowClause.of(window, own));
            for (Select.Source source : mentionsOf(select).sources()) {
                readers.put(source, select);
                if (source.subquery() != null) {
                    resolve(source.subquery(), visible, own);
                }
                Script.Union query = source.name() == null
                        ? source.subquery()
                        : visible.get(source.name().text());
                if (query != null) {
                    queries.put(source, query);
                }
            }
        }
    }

    private void need(Script.Union union) {
        if (needed.putIfAbsent(union, new HashSet<>()) != null) {
            return;
        }
        for (Select select : union.branches()) {
            for (Select.Source source : mentionsOf(select).sources()) {
                Script.Union query = queryOf(source);
                if (query == null) {
                    Identifier name = Objects.requireNonNull(source.name());
                    InputDeclaration read = reads.computeIfAbsent(
                            name.lowerCase(), unused -> new InputDeclaration(name, declared.get(name.text())));
                    read.readUnder(optionsOf(select));
                    read.mayHave(mentionsOf(select).unqualified());
                    if (mentionsOf(select).isStarred(source)) {
                        read.wantAll();
                    }
                    read.noteReader(mentionsOf(select).onlyUnnested(source));
                    inputs.put(source, read);
                } else {
                    need(query);
                }
                aliases.note(union, select, source, query == null ? inputOf(source) : query);
                mentionsOf(select).pathsOf(source).forEach(path -> want(source, path));
            }
        }
    }

    /** Records that a path is read from a source. Through a subquery's star, it is read from that one's input. */
    private void want(Select.Source source, List<String> path) {
        if (source.windowing() != null && WindowColumns.isOne(path.get(0))) {
            return;
        }
        Script.Union query = queryOf(source);
        if (query == null) {
            inputOf(source).want(path);
        } else {
            want(query, path);
        }
    }

    private void want(Script.Union query, List<String> path) {
        if (Objects.requireNonNull(needed.get(query)).add(path)) {
            query.branches()
                    .forEach(
                            select -> mentionsOf(select).behindStar(path.get(0)).ifPresent(inner -> want(inner, path)));
        }
    }

    /** Any name is a valid input, so a typo in that of a view or a declared stream would read the wrong rows. */
    private void checkNames() {
        List<String> unused = Stream.concat(
                        allViews.stream()
                                .filter(view -> !needed.containsKey(view.query()))
                                .map(view -> view.name().text()),
                        declared.keySet().stream().filter(name -> !reads.containsKey(name.toLowerCase(Locale.ROOT))))
                .toList();
        for (InputDeclaration read : reads.values()) {
            Optional<String> meant =
                    declared.containsKey(read.name()) ? Optional.empty() : Suggestions.closest(read.name(), unused);
            if (meant.isPresent()) {
                throw new ValidationException(
                        read.span(),
                        "the query defines " + Span.quote(meant.get()) + " and never reads it, but reads "
                                + Span.quote(read.name()) + ": correct the name, or remove the definition");
            }
        }
    }

    /** How many paths one row has through a query. Each view that reads another twice doubles them. */
    private long copies(Script.Union union, IdentityHashMap<Script.Union, Long> known) {
        if (!known.containsKey(union)) {
            long total = 0;
            for (Select select : union.branches()) {
                for (Select.Source source : mentionsOf(select).sources()) {
                    Script.Union query = queryOf(source);
                    long ways = query == null ? 1 : copies(query, known);
                    total += source.equals(select.source()) ? ways : 0;
                }
                if (total > MAX_COPIES) {
                    throw new ValidationException(
                            select.span(),
                            "one row would pass here more than " + MAX_COPIES + " times: read each view fewer times");
                }
            }
            known.put(union, total);
        }
        return Objects.requireNonNull(known.get(union));
    }

    private void lead(Script.Union union) {
        for (Select select : leading.add(union) ? union.branches() : List.<Select>of()) {
            Script.Union query = queryOf(select.source());
            if (query == null) {
                inputOf(select.source()).lead();
            } else {
                lead(query);
            }
        }
    }

    public FieldReferences mentionsOf(Select select) {
        return Objects.requireNonNull(mentions.get(select));
    }
}
