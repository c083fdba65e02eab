package io.millrace.cli.internal.remote;

import io.millrace.pipelines.internal.UsageException;
import io.millrace.server.internal.api.PipelineFile;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Parameters;

/** The arguments that name pipeline files, and folders of them. */
final class PipelinePaths {
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final List<String> ENDINGS = List.of(".millrace.json", ".typestream.json");

    @Parameters(
            paramLabel = "PATH",
            arity = "1..*",
            description = "A pipeline file, or a folder with *.millrace.json and *.typestream.json at any depth.")
    private List<Path> paths = new ArrayList<>();

    boolean hasFolder() {
        return paths.stream().anyMatch(Files::isDirectory);
    }

    /** A file that is named twice, or reached through a link too, is read once. */
    List<PipelineFile> read() {
        Map<Object, PipelineFile> files = new LinkedHashMap<>();
        for (Path path : paths) {
            for (Path file : Files.isDirectory(path) ? filesIn(path) : List.of(path)) {
                files.computeIfAbsent(
                        identity(file),
                        unused -> PipelineFile.newBuilder()
                                .setPath(file.toString())
                                .setText(TextFile.read("the pipeline file", file, MAX_FILE_BYTES))
                                .build());
            }
        }
        return List.copyOf(files.values());
    }

    private static Object identity(Path file) {
        try {
            return Objects.requireNonNullElse(
                    Files.readAttributes(file, BasicFileAttributes.class).fileKey(),
                    file.toAbsolutePath().normalize());
        } catch (IOException e) {
            throw TextFile.unreadable("the pipeline file", file, e);
        }
    }

    /** What can't be listed is refused, since --prune would take its pipelines for gone. */
    private static List<Path> filesIn(Path folder) {
        List<Path> found = new ArrayList<>();
        try {
            Files.walkFileTree(
                    folder, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path each, BasicFileAttributes attributes) {
                            return isHidden(each) && !each.equals(folder)
                                    ? FileVisitResult.SKIP_SUBTREE
                                    : FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path each, BasicFileAttributes attributes) {
                            if (isPipeline(each)) {
                                found.add(each);
                            }
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFileFailed(Path each, IOException failure) {
                            if (failure instanceof FileSystemLoopException
                                    || (isHidden(each) && !each.equals(folder))) {
                                return FileVisitResult.CONTINUE;
                            }
                            throw TextFile.unreadable("the folder", each, failure);
                        }
                    });
        } catch (IOException e) {
            throw TextFile.unreadable("the folder", folder, e);
        }
        if (found.isEmpty()) {
            throw new UsageException("the folder " + folder + " holds no pipeline file: end their names in "
                    + String.join(" or ", ENDINGS));
        }
        return found.stream().sorted().toList();
    }

    /** Editors and macOS leave hidden files with the same endings. */
    private static boolean isPipeline(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        return ENDINGS.contains(name) || (!isHidden(file) && ENDINGS.stream().anyMatch(name::endsWith));
    }

    private static boolean isHidden(Path path) {
        return String.valueOf(path.getFileName()).startsWith(".");
    }
}
