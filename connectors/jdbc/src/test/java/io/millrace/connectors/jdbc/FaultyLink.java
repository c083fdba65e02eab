package io.millrace.connectors.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** A link to a database that can lose its client without a word to the server, or answer as a pooler does whose server is down. */
final class FaultyLink implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicReference<String> fatalText = new AtomicReference<>();
    private final int serverPort;
    private volatile boolean refuses;

    FaultyLink(int serverPort) throws IOException {
        this.serverPort = serverPort;
        inBackground(() -> {
            while (true) {
                serve(listener.accept());
            }
        });
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + listener.getLocalPort()
                + "/postgres?sslmode=disable&gssEncMode=disable";
    }

    /** The server gets all before the next such text that a client sends, and then nothing, not even a close. */
    void dropAt(String text) {
        fatalText.set(text);
    }

    void refuse(boolean isRefusing) {
        refuses = isRefusing;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void serve(Socket client) throws IOException {
        sockets.add(client);
        if (refuses) {
            byte[] fields = "SFATAL\0C08P01\0Mserver login has been failing, try again later\0\0"
                    .getBytes(StandardCharsets.US_ASCII);
            client.getOutputStream()
                    .write(ByteBuffer.allocate(5 + fields.length)
                            .put((byte) 'E')
                            .putInt(4 + fields.length)
                            .put(fields)
                            .array());
            return;
        }
        Socket server = new Socket("127.0.0.1", serverPort);
        sockets.add(server);
        inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
        inBackground(() -> forward(client, server));
    }

    private void forward(Socket client, Socket server) throws IOException {
        byte[] bytes = new byte[1 << 16];
        for (int length; (length = client.getInputStream().read(bytes)) > 0; ) {
            String text = fatalText.get();
            int at = text == null ? -1 : new String(bytes, 0, length, StandardCharsets.ISO_8859_1).indexOf(text);
            server.getOutputStream().write(bytes, 0, at < 0 ? length : at);
            if (at >= 0) {
                fatalText.set(null);
                client.close();
                return;
            }
        }
        server.close();
    }

    private interface Transfer {
        void run() throws IOException;
    }

    private static void inBackground(Transfer transfer) {
        Thread thread = new Thread(() -> {
            try {
                transfer.run();
            } catch (IOException closed) {
                // Each transfer ends with its socket.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
