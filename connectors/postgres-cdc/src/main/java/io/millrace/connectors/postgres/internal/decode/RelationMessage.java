package io.millrace.connectors.postgres.internal.decode;

import io.millrace.connectors.postgres.internal.table.PostgresColumn;
import io.millrace.connectors.postgres.internal.table.TableLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What pgoutput says of a table's columns before its first change, and after each ALTER. They are those of that time. Immutable. */
public record RelationMessage(List<String> names, List<Integer> types) {

    /** Reads what follows the table's id. */
    public static RelationMessage read(ByteBuffer message) {
        string(message); // The schema.
        string(message); // The table.
        message.get(); // The replica identity.
        List<String> names = new ArrayList<>();
        List<Integer> types = new ArrayList<>();
        for (int left = message.getShort(); left > 0; left--) {
            message.get(); // Whether it is part of that.
            names.add(string(message));
            types.add(message.getInt());
            message.getInt(); // The type's modifier.
        }
        return new RelationMessage(names, types);
    }

    /** Whether it has all the layout's columns, with their types. */
    public boolean fits(TableLayout layout) {
        return layout.columnNames().stream()
                .allMatch(name -> names.contains(name)
                        && layout.table().column(name).orElseThrow().type() == types.get(names.indexOf(name)));
    }

    /**
     * For changes from before an ALTER: a column that is needed, and whose values they can't give. One that has only been added since is NULL in
     * them. Where another is gone too, it may be that one under a new name.
     */
    public Optional<String> lostColumn(TableLayout layout) {
        boolean onlyAdded =
                names.stream().allMatch(name -> layout.table().column(name).isPresent());
        return Stream.concat(
                        layout.table().key().stream().filter(name -> !names.contains(name)),
                        layout.fields().stream()
                                .filter(TableLayout.Bound::isRead)
                                .map(TableLayout.Bound::column)
                                .filter(column -> names.contains(column.name())
                                        ? !column.printsLike(types.get(names.indexOf(column.name())))
                                        : !onlyAdded)
                                .map(PostgresColumn::name))
                .findFirst();
    }

    /** The layout without the fields whose columns had another kind of type. */
    public TableLayout readablePart(TableLayout layout) {
        return new TableLayout(
                layout.input(),
                layout.table(),
                layout.fields().stream()
                        .filter(bound -> names.contains(bound.column().name())
                                && bound.column()
                                        .printsLike(types.get(
                                                names.indexOf(bound.column().name()))))
                        .toList());
    }

    private static String string(ByteBuffer message) {
        int start = message.position();
        int end = start;
        while (message.get(end) != 0) {
            end++;
        }
        message.position(end + 1);
        return new String(message.array(), message.arrayOffset() + start, end - start, StandardCharsets.UTF_8);
    }
}
