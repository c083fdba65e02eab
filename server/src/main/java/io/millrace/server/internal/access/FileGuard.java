package io.millrace.server.internal.access;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Keeps pipelines to the files under the folders that the operator allows, and out of the server's own. Immutable. */
public record FileGuard(List<Path> allowed, List<Path> denied) {
    public static final FileGuard OPEN = new FileGuard(List.of(Path.of("/")), List.of());

    public static FileGuard of(List<Path> folders, Path data) throws IOException {
        List<Path> allowed = new ArrayList<>();
        for (Path folder : folders) {
            if (!Files.isDirectory(folder)) {
                throw new UsageException("--allow-dir names " + folder + ", which is no folder");
            }
            allowed.add(folder.toRealPath());
        }
        // A process's own files hold its environment, and so perhaps the token.
        return new FileGuard(allowed, List.of(data, Path.of("/proc")));
    }

    /** Where its links lead is what counts. A pipe or a device could hold a job up for ever, and be read only once. */
    public void check(Path file) throws IOException {
        Path real = PathResolver.real(file);
        if (denied.stream().anyMatch(real::startsWith)) {
            throw new UsageException(file + " is one of the server's own files, which no pipeline may reach");
        }
        if (!allows(real)) {
            throw new UsageException(file + " is outside the folders that the server allows ("
                    + allowed.stream().map(Path::toString).collect(Collectors.joining(", "))
                    + "): move it there, or start the server with --allow-dir");
        }
        if (Files.exists(real) && !Files.isRegularFile(real)) {
            throw new UsageException(
                    file + " is " + (Files.isDirectory(real) ? "a folder" : "no ordinary file") + ": name a file");
        }
    }

    /** For a path that has no links. */
    public boolean allows(Path real) {
        return allowed.stream().anyMatch(real::startsWith) && denied.stream().noneMatch(real::startsWith);
    }
}
