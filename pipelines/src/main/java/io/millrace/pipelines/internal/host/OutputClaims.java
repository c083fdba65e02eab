package io.millrace.pipelines.internal.host;

import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.pipelines.internal.flow.Flow;
import io.millrace.pipelines.internal.flow.FlowNode;
import io.millrace.pipelines.internal.flow.NodeSettings;
import io.millrace.query.internal.syntax.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refuses an output that would overwrite a file which the job uses, or feed one of the job's own sources. One thread owns it. */
final class OutputClaims {
    private final PathResolver places;
    private final boolean ofPlainQuery;
    private final List<Use> uses = new ArrayList<>();

    /** The node is empty for a file that is no node's. */
    private record Use(String node, NodeSettings settings, boolean isWritten) {}

    OutputClaims(Flow flow, PathResolver places, List<Path> filesInUse) {
        this.places = places;
        this.ofPlainQuery = flow.settings().flag(Flow.IS_PLAIN_QUERY);
        for (FlowNode source : flow.nodesOf(FlowNode.Kind.SOURCE)) {
            NodeSettings settings = source.settings();
            // Standard input may be redirected from a file.
            uses.add(new Use(
                    source.name(), settings.is("path", "-") ? settings.with("path", "/dev/stdin") : settings, false));
        }
        filesInUse.forEach(file -> uses.add(new Use("", NodeSettings.NONE.with("path", file.toString()), false)));
    }

    void claim(String node, NodeSettings target) throws IOException {
        String path = target.value("path").orElse("");
        Optional<String> identity = ofPlainQuery ? identityOrPath(target) : places.identity(target);
        if (identity.isEmpty()) {
            return;
        }
        boolean isFile = Connectors.isFile(identity.get());
        if (isFile
                && !ofPlainQuery
                && !Files.isDirectory(Path.of(identity.get()).resolveSibling("."))) {
            throw new UsageException("can't write " + path + ", since its folder is not there: make it first");
        }
        for (Use use : uses) {
            // Several sinks can share a topic.
            if ((isFile || !use.isWritten) && isSame(identity.get(), use.settings)) {
                throw new UsageException(
                        isFile
                                ? overwriting(path, use)
                                : Span.quote(use.node) + " would read what the job writes to " + path
                                        + ": name another "
                                        + Connectors.of(identity.get()).noun());
            }
        }
        uses.add(new Use(node, target, true));
    }

    /** The author of a plain query knows no nodes, so that message names the other file. */
    private String overwriting(String path, Use use) {
        if (ofPlainQuery || use.node.isEmpty()) {
            return "writing " + path + " would overwrite "
                    + use.settings.value("path").orElseThrow() + ", which this run uses too: name another file";
        }
        return use.isWritten
                ? Span.quote(use.node) + " writes " + path + " too: name another file, or lead both to one sink"
                : "writing " + path + " would overwrite what " + Span.quote(use.node) + " reads: name another file";
    }

    private boolean isSame(String identity, NodeSettings other) {
        try {
            Optional<String> own = identityOrPath(other);
            return own.isPresent()
                    && (own.get().equals(identity)
                            || (other.isFile() && Files.isSameFile(Path.of(own.get()), Path.of(identity))));
        } catch (IllegalArgumentException | IOException missingOrWrong) {
            // A file that is not there has no other name, and a wrong path gets an error of its own.
            return false;
        }
    }

    /** A link to a file that is not there yet counts as itself. */
    private Optional<String> identityOrPath(NodeSettings settings) {
        try {
            return places.identity(settings);
        } catch (IOException unresolved) {
            return settings.value("path")
                    .map(path -> Path.of(places.resolve(path))
                            .toAbsolutePath()
                            .normalize()
                            .toString());
        }
    }
}
