package io.millrace.query.internal.geoip;

import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.internal.Suggestions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The MaxMind files that a program gives its queries. None is read until a query calls {@code geoip}, and from then on they count as they were. Its
 * methods throw {@link IllegalArgumentException} with a message for users. Any thread may use it.
 */
public final class GeoIpFiles {
    public static final GeoIpFiles NONE = of(List.of());

    public static final Setting SETTING = new Setting(Setting.Scope.PIPELINE, "geoip", "Query.geoIp");

    private static final int MAX_FILE_BYTES = 1 << 30;

    /** A table takes seconds to make, and a server plans one query many times. It is a function of its key, so keeping it changes no result. */
    private static final Map<List<String>, SoftReference<GeoIpTable>> TABLES = new ConcurrentHashMap<>();

    private final List<Path> paths;
    private @Nullable List<ReferenceFile> files;

    private GeoIpFiles(List<Path> paths, @Nullable List<ReferenceFile> files) {
        this.paths = paths;
        this.files = files;
    }

    public static GeoIpFiles of(List<Path> paths) {
        return new GeoIpFiles(List.copyOf(paths), null);
    }

    /** Files whose content is known, such as a journal's copies. */
    public static GeoIpFiles recorded(List<ReferenceFile> copies) {
        return new GeoIpFiles(copies.stream().map(ReferenceFile::path).toList(), copies);
    }

    public List<Path> paths() {
        return paths;
    }

    public synchronized List<ReferenceFile> files() {
        if (files == null) {
            files = paths.stream().map(GeoIpFiles::identify).toList();
        }
        return files;
    }

    /** From the first file in which some address has the value. */
    public GeoIpTable table(String value) {
        Set<String> known = new TreeSet<>();
        for (ReferenceFile file : files()) {
            GeoIpTable table = tableOf(file, value);
            if (table.values.length > 0) {
                return table;
            }
            known.addAll(table.paths);
        }
        List<String> inside =
                known.stream().filter(path -> path.startsWith(value + ".")).toList();
        throw new IllegalArgumentException("no address has a value '" + value + "' in "
                + paths.stream().map(Path::toString).collect(Collectors.joining(" or ")) + ". "
                + (inside.isEmpty()
                        ? Suggestions.hint(value, known, "values")
                        : "Name one of its parts: " + String.join(", ", inside)));
    }

    private static ReferenceFile identify(Path path) {
        try {
            if (Files.size(path) > MAX_FILE_BYTES || !Files.isRegularFile(path)) {
                throw new IllegalArgumentException(path + " is no ordinary file of up to 1 GiB: name a .mmdb file");
            }
            return ReferenceFile.of(path);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static GeoIpTable tableOf(ReferenceFile file, String value) {
        List<String> key = List.of(file.sha256(), value);
        TABLES.values().removeIf(kept -> kept.get() == null);
        GeoIpTable table =
                Optional.ofNullable(TABLES.get(key)).map(SoftReference::get).orElseGet(() -> load(file, value));
        TABLES.put(key, new SoftReference<>(table));
        return table;
    }

    private static GeoIpTable load(ReferenceFile file, String value) {
        byte[] content = contentOf(file);
        try {
            return new GeoIpTable(new MaxMindFile(content), new RecordPaths(value));
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException(
                    file.path()
                            + (isArchive(content)
                                    ? " is an archive: unpack it, and name the .mmdb file"
                                    : " is no sound MaxMind DB file (" + e.getMessage()
                                            + "): download the .mmdb file again"),
                    e);
        } catch (NoClassDefFoundError e) {
            throw new IllegalArgumentException(
                    "MaxMind's reader is not on the class path: add com.maxmind.db:maxmind-db", e);
        }
    }

    /** Of gzip, zip or tar. */
    private static boolean isArchive(byte[] content) {
        String start = new String(content, 0, Math.min(content.length, 512), StandardCharsets.ISO_8859_1);
        return start.startsWith("\u001f\u008b") || start.startsWith("PK\3\4") || start.startsWith("ustar", 257);
    }

    private static byte[] contentOf(ReferenceFile file) {
        try {
            ByteArrayOutputStream content =
                    new ByteArrayOutputStream((int) Math.min(Files.size(file.path()), MAX_FILE_BYTES));
            file.copyTo(content);
            return content.toByteArray();
        } catch (IOException e) {
            throw unreadable(file.path(), e);
        }
    }

    private static IllegalArgumentException unreadable(Path path, IOException cause) {
        return new IllegalArgumentException(
                cause instanceof NoSuchFileException
                        ? "there is no file " + path + ": put the MaxMind file there, or name another"
                        : "can't read the MaxMind file " + path + ": " + cause,
                cause);
    }
}
