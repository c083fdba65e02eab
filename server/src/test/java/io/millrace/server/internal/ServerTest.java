package io.millrace.server.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a server of its own, and a file of four payments. */
abstract class ServerTest {
    static final String PAYMENTS = """
            ts,card,amount
            2025-01-01T00:00:01Z,a,5
            2025-01-01T00:00:02Z,b,70
            2025-01-01T00:00:03Z,a,20
            2025-01-01T00:01:04Z,a,100
            """;

    Served served;

    @BeforeEach
    void startServer(@TempDir Path folder) throws IOException {
        served = new Served(folder);
        served.write("payments.csv", PAYMENTS);
    }

    @AfterEach
    void stopServer() throws IOException {
        served.close();
    }

    /** A graph in which each node leads to the next. Each is an id, and then its kind with its settings. */
    static String chain(String name, String... nodes) {
        List<String> ids = Stream.of(nodes).map(node -> node.split(" ", 2)[0]).toList();
        return "{'name':'" + name + "','graph':{'nodes':["
                + Stream.of(nodes)
                        .map(node -> "{'id':'" + node.replaceFirst(" ", "',") + "}")
                        .collect(Collectors.joining(",\n"))
                + "],'edges':["
                + IntStream.range(1, ids.size())
                        .mapToObj(i -> "{'from':'" + ids.get(i - 1) + "','to':'" + ids.get(i) + "'}")
                        .collect(Collectors.joining(","))
                + "]}}";
    }
}
