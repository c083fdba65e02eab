package io.millrace.query.internal.script;

import io.millrace.query.internal.bind.Scope;
import io.millrace.query.internal.syntax.Expr;
import io.millrace.query.internal.syntax.Identifier;
import io.millrace.query.internal.syntax.Script;
import io.millrace.query.internal.syntax.Select;
import io.millrace.query.internal.syntax.Span;
import io.millrace.query.internal.syntax.ValidationException;
import io.millrace.row.Field;
import io.millrace.row.Schema;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a script says about one of its inputs. It is filled while the script is checked, and only read after that. */
public final class InputDeclaration {
    /** As the TIMESTAMP option, it asks for the time at which each row is read. */
    public static final String PROCESSING_TIME = "PROCTIME()";

    private final Identifier name;
    private final Script.@Nullable Declared declaration;
    private final QueryOptions own;
    private final Set<List<String>> paths = new LinkedHashSet<>();
    private final Set<String> unqualified = new LinkedHashSet<>();
    private QueryOptions options;
    private final Set<String> readComputed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private List<List<Select>> timeRoutes = List.of();
    private List<String> unnested = List.of();
    private int readers;
    private boolean leads;
    private boolean hasImpliedTime;
    private boolean impliesAlias;

    InputDeclaration(Identifier name, Script.@Nullable Declared declaration) {
        this.name = declaration == null ? name : declaration.name();
        this.declaration = declaration;
        this.own = declaration == null ? QueryOptions.NONE : optionsOf(declaration);
        this.options = own;
        Set<String> earlier = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Script.Computed column : computed()) {
            namesIn(column.expression())
                    .filter(path -> !earlier.contains(path.get(0)))
                    .map(path -> maskedBehind(path.get(0)).map(List::of).orElse(path))
                    .forEach(paths::add);
            if (!earlier.add(column.name().text())
                    || columns().flatMap(all -> all.find(column.name().text())).isPresent()) {
                throw new ValidationException(
                        column.name().span(),
                        "two columns are named " + column.name().quoted() + ": rename one");
            }
        }
    }

    /** A declaration's options, without those of a connector of Flink's. */
    static QueryOptions optionsOf(Script.Declared declaration) {
        return QueryOptions.of(declaration.options().stream()
                .filter(option -> connectorOf(declaration).isEmpty() || QueryOptions.isKnown(option.key()))
                .toList());
    }

    /**
     * A table's connector says only where its rows are, and they have to be given by name anyway. A stream's can say that its
     * rows are updates, or where to start, so to pass over it could change the results.
     */
    void checkConnector() {
        Optional<Identifier> option = Optional.ofNullable(declaration).flatMap(InputDeclaration::connectorOf);
        if (option.isPresent() && !isDeclaredTable()) {
            throw new ValidationException(
                    option.get().span(),
                    option.get().quoted() + " is an option of Flink's connectors, and a query holds no address here",
                    InputRemedies.STREAM.advise(
                            "remove the connector's options, and give the rows of " + name.quoted() + " with"));
        }
    }

    private static Optional<Identifier> connectorOf(Script.Declared declaration) {
        return declaration.options().stream()
                .map(Script.Option::key)
                .filter(key -> key.lowerCase().matches("connector(\\..*)?"))
                .findFirst();
    }

    public String name() {
        return name.text();
    }

    /** Where it is declared, or else first named. */
    public Span span() {
        return name.span();
    }

    /** Flink declares streams with CREATE TABLE too, so one that has a time or leads a FROM is none. */
    public boolean isDeclaredTable() {
        return declaration != null
                && declaration.isTable()
                && !leads
                && own.firstOfEventTime().isEmpty();
    }

    /** Whether CREATE TABLE declares it, as a stream or as a table. */
    boolean isCreatedAsTable() {
        return declaration != null && declaration.isTable();
    }

    /** The columns that its declaration computes. */
    public List<Script.Computed> computed() {
        return declaration == null ? List.of() : declaration.computed();
    }

    /** Whether anything could read a computed column. */
    public boolean reads(Script.Computed column) {
        return readComputed.contains(column.name().text()) || timeColumn().equals(Optional.of(column));
    }

    /** Whether its time is a computed column, or may turn out to be an alias or to lie in an array, once its fields are known. */
    public boolean mayComputeTime() {
        return timeColumn().isPresent() || !timeRoutes.isEmpty();
    }

    /** The computed column that holds its time. */
    Optional<Script.Computed> timeColumn() {
        return computed().stream()
                .filter(column -> TimeAliases.leadsTo(column.name(), options.timeField()))
                .findFirst();
    }

    /** See {@link TimeAliases#routesOf}. */
    List<List<Select>> timeRoutes() {
        return timeRoutes;
    }

    /** Whether it is only ever the right side of a join. */
    public boolean canBeTable() {
        return !leads;
    }

    public Optional<Schema> columns() {
        return Optional.ofNullable(declaration).map(Script.Declared::columns);
    }

    /**
     * The paths read from it: each is a field's name, and then the keys that lead into it. The time field is not among
     * them.
     */
    public Set<List<String>> paths() {
        return Collections.unmodifiableSet(paths);
    }

    /** The names in its joins that could be of any side. */
    public Set<String> unqualified() {
        return Collections.unmodifiableSet(unqualified);
    }

    /** The path of its time field. A name that the query defines is none, unless the query reads a field of that name too. */
    public Optional<List<String>> timePath() {
        return Optional.ofNullable(options.timeField())
                .map(field -> List.of(field.text().split("\\.", -1)))
                .filter(time -> timeColumn().isEmpty()
                        && (timeRoutes.isEmpty()
                                || paths.stream().anyMatch(path -> path.get(0).equalsIgnoreCase(time.get(0)))));
    }

    public boolean timeHasUnit() {
        return timeOptions().containsKey(QueryOptions.Key.TIMEUNIT.name());
    }

    public boolean asksForProcessingTime() {
        return options.asksForProcessingTime();
    }

    public ZoneId zone() {
        return options.zone();
    }

    /** The options that say how its time is read, by their names. */
    public Map<String, Identifier> timeOptions() {
        return options.ofTime();
    }

    public QueryOptions options() {
        return options;
    }

    public boolean isDeclared() {
        return declaration != null;
    }

    /** The options of its own declaration. */
    public QueryOptions own() {
        return own;
    }

    void readUnder(QueryOptions outer) {
        options = options.and(own.over(outer), name.text());
    }

    /** Whether no option names its time, and only a window does. */
    public boolean hasImpliedTime() {
        return hasImpliedTime;
    }

    /** Makes what a window goes by its time, unless it has one. */
    void implyTime(Identifier field) {
        if (options.timeField() == null && !options.asksForProcessingTime()) {
            hasImpliedTime = true;
            options = options.withTime(field);
        }
    }

    /** The same for a name that a SELECT computes, which then hides a field of that name. */
    void implyAlias(Identifier alias) {
        impliesAlias |= options.timeField() == null && !options.asksForProcessingTime();
        implyTime(alias);
    }

    boolean impliesAlias() {
        return impliesAlias;
    }

    /** If that window is all that depends on time, and the time field is not read, an event time that is stated means nothing to this script. */
    void implyProcessingTime(Span span, boolean isOnlyUse) {
        Identifier field = options.timeField();
        if (field != null
                && isOnlyUse
                && paths.stream()
                        .noneMatch(path ->
                                path.get(0).equalsIgnoreCase(field.text().split("\\.", -1)[0]))) {
            options = options.withoutEventTime();
        }
        implyTime(new Identifier(PROCESSING_TIME, span));
    }

    /** The expression of a column that its declaration computes. */
    Optional<Expr> computedAs(Identifier column) {
        return Stream.ofNullable(declaration)
                .flatMap(own -> own.computed().stream())
                .filter(each -> each.name().text().equalsIgnoreCase(column.text()))
                .map(Script.Computed::expression)
                .findFirst();
    }

    /** The keys that lead to an array which is read only by {@code unnest}, so that its elements may come in rows of their own; empty if there is none. */
    public List<String> onlyUnnested() {
        return readers == 1 && (declaration == null || declaration.computed().isEmpty()) ? unnested : List.of();
    }

    void noteReader(List<String> onlyUnnests) {
        readers++;
        unnested = onlyUnnests;
    }

    void lead() {
        leads = true;
    }

    void want(List<String> path) {
        if (isComputed(path.get(0))) {
            readComputed.add(path.get(0));
        } else {
            paths.add(maskedBehind(path.get(0)).map(List::of).orElse(path));
        }
    }

    void wantAll() {
        computed().forEach(column -> readComputed.add(column.name().text()));
    }

    void computeTimeAlong(List<List<Select>> routes) {
        timeRoutes = routes;
    }

    void mayHave(Set<String> names) {
        names.forEach(field -> (isComputed(field) ? readComputed : unqualified)
                .add(maskedBehind(field).orElse(field)));
    }

    /** The masked column whose digits a field keeps. A source has only that one. */
    private Optional<String> maskedBehind(String field) {
        return columns().stream()
                .flatMap(all -> all.fields().stream())
                .filter(column -> column.type().keptDigits().stream()
                        .anyMatch(kept -> kept.field().equalsIgnoreCase(field)))
                .map(Field::name)
                .findFirst();
    }

    private boolean isComputed(String field) {
        return computed().stream().anyMatch(column -> column.name().text().equalsIgnoreCase(field));
    }

    private static Stream<List<String>> namesIn(Expr expression) {
        return expression instanceof Expr.Name name
                ? Stream.of(name.parts().stream().map(Identifier::text).toList())
                        .filter(parts ->
                                !Scope.CLOCK_NAMES.contains(parts.get(0).toLowerCase(Locale.ROOT)))
                : expression.children().stream().flatMap(InputDeclaration::namesIn);
    }
}
