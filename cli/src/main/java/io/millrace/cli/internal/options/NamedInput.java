package io.millrace.cli.internal.options;

import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.engine.Source;
import io.millrace.pipelines.internal.flow.FlowEndpoints;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.Inputs;
import io.millrace.query.internal.script.InputDeclaration;
import io.millrace.row.Schema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One input of a query, and what the command line gives for it.
 *
 * @param file empty for standard input, and for a server
 * @param address that of a topic or a database
 * @param declared the types from CREATE and from {@code --schema}
 */
public record NamedInput(
        InputDeclaration read,
        Optional<Path> file,
        Optional<String> address,
        boolean isTable,
        Optional<Schema> declared) {

    public String name() {
        return read.name();
    }

    Optional<List<String>> timePath() {
        return read.timePath().filter(path -> !isTable);
    }

    /** All that the query reads of it: each a field's name, and then the keys that lead into that. */
    List<List<String>> paths() {
        return Stream.concat(read.paths().stream(), timePath().stream()).toList();
    }

    /** Whether it can be read only once. */
    public boolean isStream() {
        return address.isEmpty() && file.filter(Files::isRegularFile).isEmpty();
    }

    public Inputs addTo(Inputs inputs, Source source) {
        return isTable ? inputs.table(name(), source) : inputs.stream(name(), source);
    }

    public Inputs addTo(Inputs inputs, Schema schema) {
        return isTable ? inputs.table(name(), schema) : inputs.stream(name(), schema);
    }

    /** How to open it, with the settings that hold for every input. */
    public FlowEndpoints.Opening opening(NodeSettings common, boolean alone, Terminal terminal) {
        NodeSettings own = NodeSettings.NONE.with(
                "path", address.or(() -> file.map(Path::toString)).orElse("-"));
        return new FlowEndpoints.Opening(
                name(),
                own.over(ReadFlags.forSource(common, own, alone)),
                paths(),
                timePath(),
                read.zone(),
                declared,
                isTable,
                terminal::warn);
    }
}
