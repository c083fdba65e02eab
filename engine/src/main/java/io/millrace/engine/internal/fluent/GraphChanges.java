package io.millrace.engine.internal.fluent;

import io.millrace.engine.Sink;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.OperatorNode;
import io.millrace.engine.internal.graph.ResultLineage;
import io.millrace.engine.internal.graph.StepWork;
import io.millrace.operators.RowCombiner;
import io.millrace.operators.RowPredicate;
import io.millrace.operators.internal.RowWidener;
import io.millrace.operators.internal.UsersCallback;
import io.millrace.operators.internal.descriptor.ChangeFields;
import io.millrace.operators.internal.descriptor.ResultOrigin;
import io.millrace.operators.internal.spec.ChangeTableSpec;
import io.millrace.row.LongField;
import io.millrace.row.Row;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import io.millrace.row.internal.FlatRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The steps at the two ends of a stream that comes of a table's changes. */
public final class GraphChanges {
    private static final String CURRENT_ROWS = "current rows";

    private GraphChanges() {}

    /** An input's rows or, if those are changes, the rows of the table that they are applied to. */
    public static GraphStream applied(GraphStream input) {
        ChangeFields fields = ChangeFields.of(input.schema()).orElse(null);
        if (fields == null) {
            return input;
        }
        boolean isLog = fields.form() == ChangeFields.Form.LOG;
        ChangeTableSpec spec = new ChangeTableSpec(input.schema(), fields);
        GraphStream rows = input.then(
                input.node().name() + "/rows",
                () -> new OperatorNode.Step(
                        fields.output(),
                        isLog ? "each change with its whole row" : "current rows, by their changes",
                        isLog ? Set.of(Node.Trait.MULTIPLIED) : Set.of(Node.Trait.MULTIPLIED, Node.Trait.CHANGES),
                        null,
                        new StepWork.Keyed(spec, 1)));
        if (!isLog) {
            ((OperatorNode) rows.node()).giveResults(new ResultOrigin.Replacing(spec.changes()));
        }
        return rows;
    }

    /** What the changes that a stream comes of stand for, where it has any. A database's table counts before messages. */
    public static Optional<ChangeFields.Form> formOf(GraphStream stream) {
        return stream.node().roots().stream()
                .flatMap(input -> ChangeFields.of(input.schema()).stream())
                .map(ChangeFields::form)
                .filter(form -> stream.node().has(Node.Trait.CHANGES) && stream.replacesResults())
                .min(Comparator.naturalOrder());
    }

    /** The rows that a sink is to get. One with no key is told what each row changes, unless an aggregate's results show that by themselves. */
    static GraphStream forSink(GraphStream stream, String name, Sink sink) {
        ResultLineage lineage = new ResultLineage(stream.node());
        if (!stream.node().has(Node.Trait.CHANGES) || !lineage.canReplace()) {
            return stream;
        }
        List<String> key = sink.key(stream.schema());
        if (key.isEmpty() && lineage.showsEmptyGroups()) {
            return stream;
        }
        String[] fields = Graph.checked(
                name,
                () -> key.stream()
                        .map(field -> stream.schema().field(field).name())
                        .distinct()
                        .toArray(String[]::new));
        return stream.keyBy(fields).changes(name + "/changes", lineage);
    }

    /** A lookup in each key's last current row, so that a row which is deleted, or gets another key, no longer matches. */
    static GraphStream lookUp(GraphJoins.Lookup lookup, Schema output, RowCombiner combiner) {
        GraphKeyedStream table = lookup.settings().right();
        String[] key = table.keys().toArray(String[]::new);
        RowPredicate deletes = lookup.updates().deletes();
        // Where a key's messages all stay, one that asks for a delete has to hide those before it.
        boolean keepsAll = table.stream().node().roots().stream()
                .anyMatch(input ->
                        ChangeFields.of(input.schema()).map(ChangeFields::group).isPresent());
        GraphStream kept = keepsAll
                ? table.stream()
                : table.stream().filter("kept", "rows that stay", () ->
                        (RowPredicate & UsersCallback) row -> !deletes.test(row));
        GraphStream changes = kept.keyBy(key).currentResults(CURRENT_ROWS);
        LongField count = changes.schema().longField(CURRENT_ROWS);
        ThreadLocal<RowWidener> narrowers =
                ThreadLocal.withInitial(() -> new RowWidener(changes.schema(), table.schema()));
        GraphJoins.Lookup current = new GraphJoins.Lookup(
                lookup.settings().withRight(changes.keyBy(key).partitions(table.partitions())), lookup.updates());
        return (keepsAll
                        ? current.deleteWhen((RowPredicate & UsersCallback) row -> row.get(count) == 0
                                || deletes.test(narrowers.get().widen(FlatRow.of(row))))
                        : current.deleteAtZero(count))
                .compile(output, () -> new OfOwnFields(new RowWidener(changes.schema(), table.schema()), combiner));
    }

    /** Shows a user's combiner only the table's own fields. */
    private record OfOwnFields(RowWidener narrower, RowCombiner combiner) implements RowCombiner, UsersCallback {
        @Override
        public void combine(Row left, Row right, RowWriter out) {
            combiner.combine(left, narrower.widen(FlatRow.of(right)), out);
        }
    }
}
