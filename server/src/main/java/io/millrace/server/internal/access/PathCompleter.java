package io.millrace.server.internal.access;

import io.millrace.pipelines.internal.Connectors;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Completes the paths of sources and sinks, as far as the server lets pipelines reach. */
public final class PathCompleter {
    private static final int MAX_PATHS = 200;

    private PathCompleter() {}

    public static List<String> startingWith(String prefix, PathResolver places, FileGuard files) {
        String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
        Stream<String> connections = Connectors.withFolders().stream()
                .flatMap(connector -> places.servers().of(connector).keySet().stream()
                        .map(name -> Connectors.folderOf(connector, name)))
                .filter(path -> !path.equals(folder));
        Stream<String> folders = files.allowed().stream()
                .filter(root -> !root.equals(places.folder()))
                .map(root -> root + "/")
                .filter(path -> !path.equals(folder));
        return Stream.concat(
                        entries(folder, places, files).stream().map(name -> folder + name),
                        Stream.concat(connections, folders).sorted())
                .filter(path -> path.startsWith(prefix))
                .distinct()
                .limit(MAX_PATHS)
                .toList();
    }

    /** A folder that is not there, or not yet typed out, has none. */
    private static List<String> entries(String folder, PathResolver places, FileGuard files) {
        try {
            String whole = places.resolve(folder.isEmpty() ? "." : folder);
            if (PathResolver.mountedAt(Path.of(whole)).isPresent()) {
                return places.list(whole);
            }
            Path real = PathResolver.real(Path.of(whole));
            return !files.allows(real)
                    ? List.of()
                    : places.list(whole).stream()
                            .filter(name -> !name.startsWith(".") && files.allows(real.resolve(name)))
                            .toList();
        } catch (IOException | IllegalArgumentException none) {
            return List.of();
        }
    }
}
