package io.millrace.testservers;

import java.io.File;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A PostgreSQL server of the system's own build, on a folder of its own. One thread owns it. */
public final class Database implements AutoCloseable {
    public static final String USER = "ann";
    public static final String PASSWORD = "open&sesame";

    /** For a test to say where it skips. */
    public static final String MISSING =
            "PostgreSQL's server is not installed: there is no pg_ctl on the PATH or in /usr/lib/postgresql";

    /** PostgreSQL won't run as root. */
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    /** So that its changes can be captured, by many tests at once. */
    private static final String CAPTURE = " -c wal_level=logical -c max_replication_slots=64 -c max_wal_senders=32";

    private final Path programs = findPrograms().orElseThrow(() -> new IOException(MISSING));
    private final Path folder = Files.createTempDirectory("millrace-database");
    private final int port;
    private boolean running;

    private Database(int primaryPort) throws IOException, InterruptedException {
        try (ServerSocket socket = Servers.freePort()) {
            port = socket.getLocalPort();
        }
        Path password = Files.writeString(folder.resolve("password"), PASSWORD);
        if (IS_ROOT) {
            for (Path path : List.of(folder, password)) {
                Files.setOwner(
                        path,
                        path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            }
        }
        if (primaryPort == 0) {
            run(
                    "initdb",
                    "-U",
                    USER,
                    "--pwfile=password",
                    "-A",
                    "scram-sha-256",
                    "-E",
                    "UTF8",
                    "--no-locale",
                    "--no-sync");
        } else {
            String primary = "host=127.0.0.1 port=" + primaryPort + " user=" + USER + " password=" + PASSWORD;
            run("pg_basebackup", "-d", primary, "--write-recovery-conf", "--checkpoint=fast", "--no-sync");
        }
        restart();
    }

    public static boolean isInstalled() {
        return findPrograms().isPresent();
    }

    public static Database start() throws IOException, InterruptedException {
        return new Database(0);
    }

    /** Starts a further server that follows this one, until {@code SELECT pg_promote()}. */
    public Database startStandby() throws IOException, InterruptedException {
        return new Database(port);
    }

    /** With no user or password. */
    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
    }

    public int port() {
        return port;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, PASSWORD);
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Each row as its values with bars between, and times in UTC. */
    public List<String> lines(String query) throws SQLException {
        List<String> lines = new ArrayList<>();
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SET TIME ZONE 'UTC'");
            try (ResultSet rows = statement.executeQuery(query)) {
                while (rows.next()) {
                    StringJoiner line = new StringJoiner("|");
                    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                        line.add(rows.getString(i));
                    }
                    lines.add(line.toString());
                }
            }
        }
        return lines;
    }

    /** Ends it with no shutdown, so that the next start is a crash recovery. */
    public void kill() throws IOException, InterruptedException {
        if (running) {
            running = false;
            run("pg_ctl", "stop", "-w", "-m", "immediate");
        }
    }

    public void restart() throws IOException, InterruptedException {
        kill();
        run("pg_ctl", "start", "-w", "-l", "server.log", "-o", "-h 127.0.0.1 -k '' -p " + port + CAPTURE);
        running = true;
    }

    /** Shuts it down as an administrator would, which waits for its replication sessions. */
    public void stop() throws IOException, InterruptedException {
        run("pg_ctl", "stop", "-w", "-m", "fast");
        running = false;
    }

    /** Copies its files while it is down, as a snapshot of its disk would, with its replication slots. */
    public void backUp() throws IOException, InterruptedException {
        stop();
        copy("data", "backup");
        restart();
    }

    /** Takes it back to the last {@link #backUp}. */
    public void restore() throws IOException, InterruptedException {
        kill();
        Servers.delete(folder.resolve("data"));
        copy("backup", "data");
        Servers.delete(folder.resolve("backup"));
        restart();
    }

    @Override
    public void close() throws IOException {
        try {
            kill();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Servers.delete(folder);
    }

    private void run(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(IS_ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
        command.addAll(List.of(
                programs.resolve("pg_ctl").toRealPath().resolveSibling(program).toString(), "-D", "data"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(program + " failed:\n" + output);
        }
    }

    /** With the files' owners and modes, which PostgreSQL checks. */
    private void copy(String from, String to) throws IOException {
        Path source = folder.resolve(from);
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Files.copy(
                        file, folder.resolve(to).resolve(source.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }

    private static Optional<Path> findPrograms() {
        File[] versions = new File("/usr/lib/postgresql").listFiles();
        return Stream.concat(
                        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                                .map(Path::of),
                        Stream.ofNullable(versions)
                                .flatMap(Arrays::stream)
                                .map(version -> version.toPath().resolve("bin")))
                .filter(each ->
                        Files.isExecutable(each.resolve("pg_ctl")) && Files.isExecutable(each.resolve("postgres")))
                .findFirst();
    }
}
