package io.millrace.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.journal.internal.JournalFolder;
import io.millrace.journal.internal.LogPosition;
import io.millrace.journal.internal.LogReader;
import io.millrace.journal.internal.LogSnapshot;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What tests do to a journal's folder behind its back. */
final class Disks {
    private Disks() {}

    /** Copies a running job's journal as a kill would leave it: nothing that is copied early is ahead of what is copied later. */
    static Path image(Path journal, Path target) {
        try {
            for (String part : List.of("millrace-journal", "forced", "checkpoints", "versions", "log")) {
                copy(journal.resolve(part), Files.createDirectories(target).resolve(part));
            }
            return target;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    static void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int old = bytes.read();
            bytes.seek(offset);
            bytes.write(old ^ 16);
        }
    }

    static void cut(Path file, long length) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.setLength(length);
        }
    }

    /** The end of the frame that holds a sequence. */
    static LogPosition placeOf(Path journal, long sequence) throws IOException {
        try (LogReader reader = LogSnapshot.of(JournalFolder.open(journal)).reader(LogPosition.START)) {
            while (reader.lastSequence() < sequence) {
                assertThat(reader.next()).isTrue();
            }
            return reader.place();
        }
    }

    /** Every file's name and a hash of its bytes. */
    static Map<Path, Integer> contentOf(Path folder) throws IOException {
        Map<Path, Integer> content = new TreeMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                content.put(file, Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return content;
    }

    private static void copy(Path from, Path to) throws IOException {
        try {
            if (Files.isDirectory(from)) {
                Files.createDirectory(to);
                for (Path file : list(from)) {
                    copy(file, to.resolve(file.getFileName()));
                }
            } else {
                Files.copy(from, to);
            }
        } catch (NoSuchFileException removedMeanwhile) {
            Files.deleteIfExists(to);
        }
    }
}
