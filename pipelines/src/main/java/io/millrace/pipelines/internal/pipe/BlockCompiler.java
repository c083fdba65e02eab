package io.millrace.pipelines.internal.pipe;

import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.pipelines.internal.flow.FieldNames;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.FlowNode.Kind;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.pipelines.internal.pipe.PipeSyntax.Stage;
import io.millrace.pipelines.internal.pipe.PredicateParser.Term;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the block of an enrich into a projection or a lookup, once, and not for each row. */
final class BlockCompiler {
    private final FlowBuilder draft;
    private final Variables variables;
    private final SourcedText command;
    private final PipeSyntax.Block block;
    private final List<SourcedText> rowKeys = new ArrayList<>();
    private final List<SourcedText> tableKeys = new ArrayList<>();
    private final List<SourcedText> ofRow = new ArrayList<>();

    BlockCompiler(FlowBuilder draft, Variables variables, Stage stage) {
        this.draft = draft;
        this.variables = variables;
        this.command = stage.command();
        this.block = blockOf(stage);
    }

    static PipeSyntax.Block blockOf(Stage stage) {
        if (stage.arguments().size() != 1 || !(stage.arguments().get(0) instanceof PipeSyntax.Block block)) {
            throw new ValidationException(
                    stage.command(),
                    stage.command() + " takes one block: write " + stage.command() + " { r -> echo $r.field }");
        }
        return block;
    }

    /** The fields of a cut, in SQL. */
    static List<SourcedText> cutFields(Stage cut, Variables variables, String qualifier) {
        return CommandArguments.of(cut, variables, List.of()).words(1, Integer.MAX_VALUE, "cut .FIELD .FIELD").stream()
                .map(variables::text)
                .flatMap(CommandArguments::split)
                .map(field -> FieldNames.item(qualifier, field))
                .toList();
    }

    FlowNode enrich(FlowNode rows) {
        List<Stage> stages = block.body().stages();
        for (PipeSyntax.Redirect redirect : block.body().redirects()) {
            throw new ValidationException(
                    redirect.target().text(),
                    "what this block gives is merged into the row, so it has no redirect: use each");
        }
        if (stages.size() == 1 && stages.get(0).command().value().equals("echo")) {
            EchoFields echo = EchoFields.of(stages.get(0), variables.inBlock(block.row(), ""));
            return draft.add(
                    command,
                    Kind.ENRICH,
                    NodeSettings.NONE
                            .with("values", echo.items(false))
                            .with(
                                    "names",
                                    echo.values().keySet().stream()
                                            .map(SourcedText::of)
                                            .toList()),
                    rows);
        }
        Variables scope = variables.inBlock(block.row(), "l.");
        FlowNode table = null;
        List<SourcedText> values = List.of();
        for (Stage stage : stages) {
            String name = stage.command().value();
            if (table == null && name.equals("cat")) {
                CommandArguments arguments = CommandArguments.of(stage, scope, CommandArguments.OF_SOURCES);
                table = draft.source(
                        scope.text(arguments.words(1, 1, "cat PATH").get(0)),
                        arguments.ofSource().withFlag("table", true));
            } else if (values.isEmpty() && name.equals("grep")) {
                table = grep(CommandArguments.of(stage, scope, PipeFlow.GREP_FLAGS), scope, table);
            } else if (table != null && values.isEmpty() && name.equals("cut")) {
                values = cutFields(stage, scope, "r.");
            } else if (table == null
                    || !stage.equals(stages.get(stages.size() - 1))
                    || !name.equals("head")
                    || !stage.arguments().stream()
                            .allMatch(argument -> argument.text().value().matches("-n|-?1"))) {
                throw new ValidationException(
                        stage.command(),
                        "the block of enrich is one echo, or looks a row up: { r -> cat venues.csv | grep [.code == $r.exchange] | cut .venue }");
            }
        }
        NodeSettings settings = NodeSettings.NONE
                .with("on", rowKeys)
                .with("rightOn", tableKeys)
                .with("where", ofRow)
                .with("values", values);
        return draft.add(command, Kind.ENRICH, settings, rows, Objects.requireNonNull(table));
    }

    /** What doesn't depend on the row filters the table as it is loaded. */
    private FlowNode grep(CommandArguments arguments, Variables scope, @Nullable FlowNode piped) {
        GrepArguments grep = GrepArguments.of(arguments, scope);
        if (grep.path().isPresent() == (piped != null)) {
            throw new ValidationException(
                    arguments.command(), "the block reads one path, which its first command names");
        }
        FlowNode table = piped != null
                ? piped
                : draft.source(
                        scope.text(grep.path().orElseThrow()),
                        arguments.ofSource().withFlag("table", true));
        Term whole = grep.test() instanceof PipeSyntax.Bracket bracket
                ? PredicateParser.parse(bracket.text(), scope, "r.")
                : null;
        if (whole == null || !whole.usesRow()) {
            return draft.add(arguments.command(), Kind.FILTER, grep.settings(scope), table);
        }
        List<Term> unqualified =
                PredicateParser.parse(grep.test().text(), scope, "").conjuncts().toList();
        List<Term> conjuncts = whole.conjuncts().toList();
        for (int i = 0; i < conjuncts.size(); i++) {
            if (conjuncts.get(i).usesRow()) {
                match(conjuncts.get(i), arguments.flags().has("invert"));
            } else {
                table = draft.add(
                        arguments.command(),
                        Kind.FILTER,
                        NodeSettings.NONE.with("expression", unqualified.get(i).sql()),
                        table);
            }
        }
        return table;
    }

    private void match(Term test, boolean inverted) {
        List<Term> sides = test.operator().equals("=") ? test.parts() : List.of();
        Optional<Term> ofTable = sides.stream().filter(side -> !side.usesRow()).findFirst();
        Optional<Term> own = sides.stream()
                .filter(side -> !side.usesFields() && side.usesRow())
                .findFirst();
        if (!inverted && !test.usesFields()) {
            ofRow.add(test.sql().compose("(", test.sql(), ")"));
        } else if (!inverted && ofTable.isPresent() && own.isPresent()) {
            rowKeys.add(own.get().sql());
            tableKeys.add(ofTable.get().sql());
        } else {
            throw new ValidationException(
                    test.sql(),
                    "a row is looked up by equal values only: write [.field == $" + block.row()
                            + ".field], with && between several");
        }
    }
}
