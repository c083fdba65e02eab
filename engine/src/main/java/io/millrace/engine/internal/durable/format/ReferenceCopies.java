package io.millrace.engine.internal.durable.format;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A journal's copies of the {@link ReferenceFile}s of its versions. Each is named by its content, so versions share them. */
public final class ReferenceCopies {
    private static final String FOLDER = "files";

    private ReferenceCopies() {}

    public static List<ReferenceFile> of(Path journal, PipelineDescription recorded) {
        return recorded.files().stream()
                .map(sha256 -> new ReferenceFile(journal.resolve(FOLDER).resolve(sha256), sha256))
                .toList();
    }

    /** Such as for a message that says where they are. */
    public static String listed(Path journal, PipelineDescription recorded) {
        return of(journal, recorded).stream()
                .map(copy -> copy.path().toString())
                .collect(Collectors.joining(" and "));
    }

    /** What is wrong with the copies that a replay can still need. */
    public static List<String> faultsOf(VersionHistory history) throws IOException {
        List<String> faults = new ArrayList<>();
        for (ReferenceFile copy : needed(history)) {
            if (!isSound(copy.path(), copy.sha256())) {
                faults.add(copy.path() + (Files.exists(copy.path()) ? " is damaged" : " is missing")
                        + ": put a copy of the MaxMind file with that SHA-256 there");
            }
        }
        return faults;
    }

    /** Copies those that the journal lacks, and removes those whose entries are gone. It comes before a version that names them is recorded. */
    public static void keep(VersionHistory history, List<ReferenceFile> files) throws IOException {
        Path folder = history.folder().path().resolve(FOLDER);
        if (Files.isDirectory(folder)) {
            Set<String> names = Stream.concat(needed(history).stream(), files.stream())
                    .map(ReferenceFile::sha256)
                    .collect(Collectors.toSet());
            try (DirectoryStream<Path> copies = Files.newDirectoryStream(folder, "[0-9a-f]".repeat(64))) {
                for (Path copy : copies) {
                    if (!names.contains(String.valueOf(copy.getFileName()))) {
                        Files.delete(copy);
                    }
                }
            }
        }
        for (ReferenceFile file : files) {
            Path copy = folder.resolve(file.sha256());
            if (!isSound(copy, file.sha256())) {
                PrivateFiles.createFolder(folder);
                Path unfinished = folder.resolve("next" + PrivateFiles.UNFINISHED);
                try (FileChannel out = PrivateFiles.open(unfinished)) {
                    file.copyTo(Channels.newOutputStream(out.truncate(0)));
                    out.force(true);
                }
                Files.move(unfinished, copy, StandardCopyOption.ATOMIC_MOVE);
                PrivateFiles.force(folder);
            }
        }
    }

    private static List<ReferenceFile> needed(VersionHistory history) throws IOException {
        return history.keptSpans().stream()
                .flatMap(span -> of(history.folder().path(), span.version().pipeline()).stream())
                .distinct()
                .toList();
    }

    private static boolean isSound(Path copy, String sha256) throws IOException {
        return Files.exists(copy) && ReferenceFile.of(copy).sha256().equals(sha256);
    }
}
