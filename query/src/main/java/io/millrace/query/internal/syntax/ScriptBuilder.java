package io.millrace.query.internal.syntax;

import io.millrace.row.FieldType;
import io.millrace.row.KeptDigits;
import io.millrace.row.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree's statements into a {@link Script}. It serves one text. */
final class ScriptBuilder {
    private final Tokens tokens;
    private final TreeBuilder queries;
    private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Script.Declared> declared = new ArrayList<>();
    private final List<Identifier> functions = new ArrayList<>();
    private final List<Script.View> views = new ArrayList<>();
    private final Map<String, Script.Output> outputs = new LinkedHashMap<>();

    ScriptBuilder(SourceText source) {
        this.tokens = new Tokens(source);
        this.queries = new TreeBuilder(tokens);
    }

    /** Flink's statement sets change nothing, since all of a script's statements run as one job. */
    Script script(SqlParser.ScriptContext tree) {
        for (SqlParser.StatementContext statement : tree.statement()) {
            Span span = tokens.span(statement);
            if (outputs.containsKey("")) {
                throw new ValidationException(
                        span,
                        "a statement follows the SELECT that gives the results: put each CREATE first, and either join"
                                + " SELECTs with UNION ALL, name the earlier ones with CREATE VIEW name AS, or start each with INSERT INTO name");
            }
            if (statement.query() != null && !outputs.isEmpty()) {
                throw new ValidationException(
                        span, "this SELECT has no output, as the others have: start it with INSERT INTO name");
            } else if (statement.query() != null) {
                add(null, new Script.Insert(List.of(), queries.union(statement.query()), span));
            } else if (statement.insert() != null) {
                insert(statement.insert());
            } else if (statement.function() != null) {
                functions.add(tokens.name(statement.function().label()));
            } else if (statement.create() != null) {
                create(statement.create());
            }
        }
        if (outputs.isEmpty()) {
            throw new ValidationException(
                    tokens.span(tree.statement(tree.statement().size() - 1)), "no SELECT follows this CREATE: add one");
        }
        return new Script(
                List.copyOf(declared), List.copyOf(functions), List.copyOf(views), List.copyOf(outputs.values()));
    }

    private void insert(SqlParser.InsertContext tree) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<Identifier> columns = tree.labels() == null
                ? List.of()
                : tree.labels().label().stream()
                        .map(label -> tokens.newName(label, taken))
                        .toList();
        add(tokens.name(tree.target), new Script.Insert(columns, queries.union(tree.query()), tokens.span(tree)));
    }

    private void add(@Nullable Identifier target, Script.Insert insert) {
        outputs.merge(
                target == null ? "" : target.lowerCase(),
                new Script.Output(target, List.of(insert)),
                (first, next) -> new Script.Output(
                        first.name(),
                        Stream.concat(first.inserts().stream(), next.inserts().stream())
                                .toList()));
    }

    private void create(SqlParser.CreateContext tree) {
        Identifier name = tokens.newName(tree.label(), names);
        if (tree.query() != null) {
            views.add(new Script.View(name, queries.union(tree.query())));
        } else if (tree.kind.getType() == SqlParser.VIEW) {
            throw new ValidationException(
                    name.span(), "the view " + name.quoted() + " has no query: add AS SELECT ...");
        } else {
            declared.add(declared(tree, name));
        }
    }

    /** A primary key and a partitioning only tell Flink how to store rows. */
    private Script.Declared declared(SqlParser.CreateContext tree, Identifier name) {
        List<Script.Option> options = new ArrayList<>(queries.options(tree.with()));
        List<Script.Computed> computed = new ArrayList<>();
        Set<String> dates = new HashSet<>();
        Schema.Builder columns = null;
        int position = 0;
        for (SqlParser.MemberContext member : tree.member()) {
            if (member.time != null) {
                options.addAll(watermark(member));
            } else if (member.column != null && member.type() == null) {
                computed.add(new Script.Computed(
                        tokens.name(member.column),
                        new ExprBuilder(tokens).expression(member.expression()),
                        position++));
            } else if (member.column != null) {
                columns = withColumn(columns == null ? Schema.builder() : columns, member);
                if (tokens.type(member.type()).isDate()) {
                    dates.add(tokens.name(member.column).text());
                }
                position++;
            }
        }
        return new Script.Declared(
                name,
                tree.kind.getType() == SqlParser.TABLE,
                columns == null ? null : columns.build(),
                Set.copyOf(dates),
                List.copyOf(computed),
                List.copyOf(options));
    }

    private Schema.Builder withColumn(Schema.Builder columns, SqlParser.MemberContext member) {
        Identifier column = tokens.name(member.column);
        FieldType type = tokens.type(member.type()).type();
        try {
            return columns.field(column.text(), member.masking() == null ? type : masked(type, member.masking()));
        } catch (IllegalArgumentException e) {
            throw new ValidationException(column.span(), String.valueOf(e.getMessage()));
        }
    }

    private FieldType masked(FieldType declared, SqlParser.MaskingContext tree) {
        FieldType type = TypeName.masked(declared);
        for (SqlParser.KeptContext kept : tree.kept()) {
            String count = kept.NUMBER().getText();
            if (!count.matches("\\d{1,9}")) {
                throw new ValidationException(
                        tokens.span(kept), count + " is no number of digits: give a whole number");
            }
            type = type.keeping(new KeptDigits(
                    tokens.name(kept.label()).text(), kept.end.getType() == SqlParser.LAST, Integer.parseInt(count)));
        }
        return type;
    }

    /** Flink's {@code WATERMARK FOR ts AS ts - INTERVAL '5' SECOND}, as the options that say the same. */
    private List<Script.Option> watermark(SqlParser.MemberContext member) {
        Identifier field = tokens.name(member.time);
        Expr rule = new ExprBuilder(tokens).expression(member.expression());
        Expr base = rule;
        Identifier disorder = new Identifier("0", rule.span());
        if (rule instanceof Expr.Chain chain
                && chain.links().size() == 1
                && chain.links().get(0).operator() == BinaryOperator.SUBTRACT
                && chain.links().get(0).operand() instanceof Expr.Interval interval) {
            base = chain.first();
            disorder = interval.text();
        }
        if (!(base instanceof Expr.Name name && name.parts().get(0).text().equalsIgnoreCase(field.text()))) {
            throw new ValidationException(
                    rule.span(), "a watermark trails its own field: write " + field.text() + " - INTERVAL '5' SECOND");
        }
        return List.of(
                new Script.Option(new Identifier("TIMESTAMP", field.span()), field),
                new Script.Option(new Identifier("MAXOUTOFORDERNESS", disorder.span()), disorder));
    }
}
