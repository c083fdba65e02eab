package io.millrace.server.internal.access;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.pipelines.internal.endpoint.PathResolver;
import io.millrace.row.diagnostic.Diagnostic;
import io.millrace.row.diagnostic.Remedy;
import io.millrace.server.internal.advice.ServerRemedies;
import io.millrace.server.internal.advice.ServerWording;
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
                throw new UsageException(
                        folder + " is no folder, so pipelines can't be allowed there",
                        ServerRemedies.ALLOW_DIR.advise("name one that exists with"));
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
            // Worded at once, since it reaches the user as a problem's text.
            throw new UsageException(ServerWording.summary(Diagnostic.of(
                    Diagnostic.Code.INVALID,
                    file + " is outside the folders that the server allows ("
                            + allowed.stream().map(Path::toString).collect(Collectors.joining(", "))
                            + ")",
                    Remedy.of("move it there"),
                    ServerRemedies.ALLOW_DIR.advise("start the server with"))));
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
