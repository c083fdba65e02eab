package io.millrace.testservers;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A one-node KRaft cluster in a process of its own, so that it can be killed. One thread owns it. */
public final class Broker implements AutoCloseable {
    public static final String USER = "ann";
    public static final String PASSWORD = "open\"sesame";
    public static final String STORE_PASSWORD = "store-secret";

    /** A test's broker does little, so it starts sooner without the second compiler. */
    private static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-Xmx512m");

    private final Path folder = Files.createTempDirectory("millrace-broker");
    private final List<String> jvmFlags;
    private final int port;
    private final int securePort;
    private @Nullable Process process;

    private Broker(List<String> jvmFlags, boolean secure) throws Exception {
        this.jvmFlags = jvmFlags;
        int controllerPort;
        try (ServerSocket first = Servers.freePort();
                ServerSocket second = Servers.freePort();
                ServerSocket third = Servers.freePort()) {
            port = first.getLocalPort();
            securePort = second.getLocalPort();
            controllerPort = third.getLocalPort();
        }
        String listeners = "PLAINTEXT://" + address() + (secure ? ",SASL_SSL://" + secureAddress() : "");
        Files.writeString(
                folder.resolve("server.properties"),
                String.join(
                        "\n",
                        "process.roles=broker,controller",
                        "node.id=1",
                        "controller.quorum.voters=1@127.0.0.1:" + controllerPort,
                        "controller.listener.names=CONTROLLER",
                        "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
                        "listeners=" + listeners + ",CONTROLLER://127.0.0.1:" + controllerPort,
                        "advertised.listeners=" + listeners,
                        "log.dirs=" + data(),
                        "log.cleaner.backoff.ms=500",
                        "log.retention.ms=-1",
                        "offsets.topic.replication.factor=1",
                        "offsets.topic.num.partitions=1",
                        "transaction.state.log.replication.factor=1",
                        "transaction.state.log.min.isr=1",
                        "transaction.state.log.num.partitions=1",
                        "group.initial.rebalance.delay.ms=0",
                        // After a kill it waits for its old session to run out.
                        "broker.heartbeat.interval.ms=500",
                        "broker.session.timeout.ms=4000",
                        secure ? security() : ""));
        launch(true);
    }

    public static Broker start() throws Exception {
        return new Broker(QUICK_START, false);
    }

    /** With a second port, for SASL over TLS. */
    public static Broker startSecure() throws Exception {
        return new Broker(QUICK_START, true);
    }

    public static Broker startForSpeed() throws Exception {
        return new Broker(List.of("-Xmx1g"), false);
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String secureAddress() {
        return "127.0.0.1:" + securePort;
    }

    /** A PKCS12 file with the broker's key and certificate, which are for 127.0.0.1. */
    public Path keyStore() {
        return folder.resolve("broker.p12");
    }

    /** Its logs and its cluster's metadata, which may be changed while it is killed. */
    public Path data() {
        return folder.resolve("data");
    }

    /** Kills it, and copies its data to a new folder. */
    public void backUp(Path to) throws IOException {
        kill();
        Servers.copy(data(), to);
    }

    /** Kills it, and puts a backup in the place of its data. */
    public void restore(Path from) throws IOException {
        kill();
        Servers.delete(data());
        Servers.copy(from, data());
    }

    /** Its topics, by the plain clients. */
    public Topics topics() {
        return new Topics(Map.of("bootstrap.servers", address()));
    }

    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    /** Starts it again on its ports and its data. */
    public void restart() throws Exception {
        kill();
        launch(false);
    }

    @Override
    public void close() throws IOException {
        kill();
        Servers.delete(folder);
    }

    private void launch(boolean formats) throws Exception {
        Path log = folder.resolve("broker.log");
        List<String> command = new ArrayList<>(List.of(tool("java"), "-XX:+UseSerialGC"));
        command.addAll(jvmFlags);
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                BrokerMain.class.getName(),
                folder.resolve("server.properties").toString(),
                String.valueOf(formats)));
        Process started = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        process = started;
        Servers.await("the broker is up", () -> {
            String output = Files.readString(log);
            if (!started.isAlive() || output.contains("Exception in thread \"main\"")) {
                kill();
                throw new IOException("the broker did not start:\n" + output);
            }
            return output.contains(BrokerMain.READY);
        });
    }

    private String security() throws IOException, InterruptedException {
        Servers.makeKeyStore(keyStore(), STORE_PASSWORD);
        return String.join(
                "\n",
                "ssl.keystore.type=PKCS12",
                "ssl.keystore.location=" + keyStore(),
                "ssl.keystore.password=" + STORE_PASSWORD,
                "sasl.enabled.mechanisms=PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_"
                        + USER + "='" + PASSWORD + "';");
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
