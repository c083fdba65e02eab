package io.millrace.engine.internal.durable.format;

import io.millrace.engine.tooling.PipelineDescription;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.journal.PrivateFiles;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Collectors;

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

    /** Copies those that the journal lacks. It comes before a version that names them is recorded. */
    public static void keep(Path journal, List<ReferenceFile> files) throws IOException {
        Path folder = journal.resolve(FOLDER);
        for (ReferenceFile file : files) {
            Path copy = folder.resolve(file.sha256());
            if (!Files.exists(copy)) {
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
}
