package io.millrace.cli.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes small files by the specification of the MaxMind DB format. A later network takes its addresses from the earlier ones. */
public final class MmdbWriter {
    private static final int SEPARATOR_BYTES = 16;

    private final int ipVersion;
    private final int recordBits;

    /** Each has two links: null, another node's index, or a record. */
    private final List<Object[]> nodes = new ArrayList<>(List.<Object[]>of(new Object[2]));

    public MmdbWriter(int ipVersion, int recordBits) {
        this.ipVersion = ipVersion;
        this.recordBits = recordBits;
    }

    /** A file in which 10.0.0.0/8 lies in this country. */
    public static Path ofCountry(Path file, String code) throws IOException {
        return new MmdbWriter(6, 24)
                .put("10.0.0.0/8", Map.of("country", Map.of("iso_code", code)))
                .write(file);
    }

    public MmdbWriter put(String network, Map<String, ?> record) throws IOException {
        String[] parts = network.split("/", -1);
        return put(InetAddress.getByName(parts[0]).getAddress(), Integer.parseInt(parts[1]), record);
    }

    /** The link is a record or a node's index. */
    MmdbWriter put(byte[] address, int prefixBits, Object link) {
        int zeros = ipVersion == 6 && address.length == 4 ? 96 : 0;
        Object[] node = nodes.get(0);
        for (int depth = -zeros; ; depth++) {
            int bit = depth < 0 ? 0 : address[depth / 8] >> (7 - depth % 8) & 1;
            if (depth == prefixBits - 1) {
                node[bit] = link;
                return this;
            }
            if (!(node[bit] instanceof Integer)) {
                nodes.add(new Object[] {node[bit], node[bit]});
                node[bit] = nodes.size() - 1;
            }
            node = nodes.get((Integer) node[bit]);
        }
    }

    /** Makes 2002::/16 lead to the IPv4 addresses, as MaxMind's files do. */
    MmdbWriter aliasSixToFour() {
        int node = 0;
        for (int depth = 0; depth < 96; depth++) {
            node = (Integer) nodes.get(node)[0];
        }
        return put(new byte[] {0x20, 0x02}, 16, node);
    }

    public Path write(Path file) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        Map<Object, Integer> offsets = new HashMap<>();
        for (Object[] node : nodes) {
            int[] links = Stream.of(node)
                    .mapToInt(link -> link instanceof Integer index
                            ? index
                            : link == null
                                    ? nodes.size()
                                    : nodes.size()
                                            + SEPARATOR_BYTES
                                            + offsets.computeIfAbsent(link, record -> append(record, data)))
                    .toArray();
            out.writeBytes(bytesOf(links[0], recordBits / 8));
            if (recordBits == 28) {
                out.write((links[0] >>> 24) << 4 | links[1] >>> 24);
            }
            out.writeBytes(bytesOf(links[1], recordBits / 8));
        }
        out.writeBytes(new byte[SEPARATOR_BYTES]);
        data.writeTo(out);
        out.writeBytes("\u00AB\u00CD\u00EFMaxMind.com".getBytes(StandardCharsets.ISO_8859_1));
        append(
                Map.of(
                        "binary_format_major_version",
                        (short) 2,
                        "binary_format_minor_version",
                        (short) 0,
                        "build_epoch",
                        BigInteger.ONE,
                        "database_type",
                        "Test",
                        "description",
                        Map.of("en", "Test"),
                        "languages",
                        List.of("en"),
                        "ip_version",
                        (short) ipVersion,
                        "node_count",
                        (long) nodes.size(),
                        "record_size",
                        (short) recordBits),
                out);
        return Files.write(file, out.toByteArray());
    }

    /** Returns where the value starts. A Short is a uint16, a Long a uint32, and a BigInteger a uint64. */
    private static int append(Object value, ByteArrayOutputStream out) {
        int start = out.size();
        if (value instanceof Map<?, ?> map) {
            head(7, map.size(), out);
            new TreeMap<Object, Object>(map).forEach((key, each) -> {
                append(key, out);
                append(each, out);
            });
        } else if (value instanceof List<?> list) {
            head(11, list.size(), out);
            list.forEach(each -> append(each, out));
        } else if (value instanceof Boolean truth) {
            head(14, truth ? 1 : 0, out);
        } else if (value instanceof Double real) {
            field(3, bytesOf(Double.doubleToLongBits(real), 8), out);
        } else if (value instanceof Short number) {
            field(5, bytesOf(number, 2), out);
        } else if (value instanceof Long number) {
            field(6, bytesOf(number, 4), out);
        } else if (value instanceof BigInteger number) {
            field(9, bytesOf(number.longValue(), 8), out);
        } else {
            field(2, ((String) value).getBytes(StandardCharsets.UTF_8), out);
        }
        return start;
    }

    private static void field(int type, byte[] bytes, ByteArrayOutputStream out) {
        head(type, bytes.length, out);
        out.writeBytes(bytes);
    }

    /** For sizes up to 284. */
    private static void head(int type, int size, ByteArrayOutputStream out) {
        out.write((type > 7 ? 0 : type << 5) | Math.min(size, 29));
        if (type > 7) {
            out.write(type - 7);
        }
        if (size >= 29) {
            out.write(size - 29);
        }
    }

    private static byte[] bytesOf(long value, int count) {
        return Arrays.copyOfRange(ByteBuffer.allocate(8).putLong(value).array(), 8 - count, 8);
    }
}
