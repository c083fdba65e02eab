package io.millrace.pipelines.internal.flow;

import io.millrace.pipelines.internal.assembly.AssemblyNode;
import io.millrace.pipelines.internal.document.SourcedJson;
import io.millrace.pipelines.internal.document.SourcedText;
import io.millrace.row.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a node gives.
 *
 * @param hidden the fields of a topic's messages that ride along for later nodes, and that no one has asked to see
 * @param nests the names that a pipe's join has put before its sides' fields, and that become objects on the way out
 */
public record NodeOutput(AssemblyNode part, Set<String> hidden, List<String> nests) {
    /** The fields that a user sees. */
    public List<Field> fields() {
        return part.schema().fields().stream()
                .filter(field -> !hidden.contains(field.name()))
                .toList();
    }

    /** The rows of a later part, which has these rows' fields or some of them. */
    NodeOutput then(AssemblyNode next) {
        return new NodeOutput(
                next,
                hidden.stream()
                        .filter(name -> next.schema().find(name).isPresent())
                        .collect(Collectors.toSet()),
                nests);
    }

    /** The same, where some fields have been asked for by name. */
    NodeOutput showing(Collection<String> names) {
        return new NodeOutput(
                part,
                hidden.stream()
                        .filter(name -> names.stream().noneMatch(name::equalsIgnoreCase))
                        .collect(Collectors.toSet()),
                nests);
    }

    /** A select list of the fields that a user sees. */
    List<SourcedText> columns(SourcedText at, boolean nested) {
        Set<String> done = new HashSet<>();
        List<SourcedText> columns = new ArrayList<>();
        for (Field field : fields()) {
            Optional<String> nest = nests.stream()
                    .filter(name -> nested && field.name().startsWith(name + "."))
                    .findFirst();
            if (nest.isEmpty()) {
                columns.add(at.with(field.name()).asName());
            } else if (done.add(nest.get())) {
                columns.add(object(at.with(nest.get())));
            }
        }
        return columns;
    }

    /** An entry of a select list that has one side of a join as a JSON object. */
    SourcedText object(SourcedText nest) {
        List<SourcedText> members = fields().stream()
                .map(Field::name)
                .filter(name -> name.startsWith(nest + "."))
                .map(name -> nest.compose(
                        nest.with(SourcedJson.quote(name.substring(nest.length() + 1)) + ":")
                                .asLiteral(),
                        ", to_json(",
                        nest.with(name).asName(),
                        ")"))
                .toList();
        return nest.compose("CAST(concat('{', ", nest.join(", ',', ", members), ", '}') AS JSON) AS ", nest.asName());
    }
}
