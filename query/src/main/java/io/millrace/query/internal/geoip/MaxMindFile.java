package io.millrace.query.internal.geoip;

import com.maxmind.db.CacheKey;
import com.maxmind.db.DecodedValue;
import com.maxmind.db.Metadata;
import com.maxmind.db.Reader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.IntArrayList;

/**
 * A file in the MaxMind DB format, in memory. MaxMind's library decodes its records. The search tree is walked here, since the library's own walk decodes a
 * record again for each of the millions of networks that share it. One thread owns it.
 */
final class MaxMindFile {
    private static final int UNSEEN = Integer.MAX_VALUE;

    /** Records point to the parts that they share, such as a country, and the commonest of those are met first. */
    private static final int MAX_CACHED_PARTS = 20_000;

    private final ByteBuffer bytes;
    private final Reader reader;
    private final Metadata metadata;
    private final int nodes;

    MaxMindFile(byte[] content) throws IOException {
        Map<CacheKey<?>, DecodedValue> parts = new HashMap<>();
        this.bytes = ByteBuffer.wrap(content);
        this.reader = new Reader(new ByteArrayInputStream(content), (key, loader) -> {
            DecodedValue part = parts.get(key);
            if (part == null) {
                part = loader.load(key);
                if (parts.size() < MAX_CACHED_PARTS) {
                    parts.put(key, part);
                }
            }
            return part;
        });
        this.metadata = reader.getMetadata();
        if (metadata.binaryFormatMajorVersion() != 2 || !Set.of(24, 28, 32).contains(metadata.recordSize())) {
            throw new IOException("its format has the version " + metadata.binaryFormatMajorVersion() + " and links of "
                    + metadata.recordSize() + " bits");
        }
        if (metadata.nodeCount() < 0 || metadata.nodeCount() > content.length / (metadata.recordSize() / 4)) {
            throw new IOException("it is too short for its " + metadata.nodeCount() + " nodes");
        }
        this.nodes = (int) metadata.nodeCount();
        // With bytes added or lost before them, the nodes could still lead to records, but to wrong ones.
        int treeEnd = nodes * (metadata.recordSize() / 4);
        if (bytes.getLong(treeEnd) != 0 || bytes.getLong(treeEnd + Long.BYTES) != 0) {
            throw new IOException("its tree doesn't end where it should");
        }
    }

    /** {@code numbers} gets each record once, and gives the number of its value, or a negative one for none. Neighbours of one value become one network. */
    AddressTree treeOf(ToIntFunction<Object> numbers) throws IOException {
        Walk walk = new Walk(numbers);
        int root = walk.linkOf(0, 0);
        return new AddressTree(walk.links.toIntArray(), root, metadata.ipVersion() == 6);
    }

    private long child(int node, int bit) {
        int at = node * (metadata.recordSize() / 4);
        return switch (metadata.recordSize()) {
            case 24 -> threeBytes(at + 3 * bit);
            // The middle byte has the highest four bits of each.
            case 28 -> (bytes.get(at + 3) >> (bit == 0 ? 4 : 0) & 0xFL) << 24 | threeBytes(at + 4 * bit);
            default -> Integer.toUnsignedLong(bytes.getInt(at + 4 * bit));
        };
    }

    private int threeBytes(int at) {
        return bytes.getInt(at) >>> Byte.SIZE;
    }

    /** One pass over the tree. It meets each node once, though IPv6's aliases of the IPv4 addresses lead to some several times. */
    private final class Walk {
        private final ToIntFunction<Object> numbers;
        private final IntArrayList links = new IntArrayList(Long.SIZE, UNSEEN);
        private final int[] ofNodes = new int[nodes];
        private final Int2IntHashMap ofRecords = new Int2IntHashMap(UNSEEN);

        /** Starts with the bits that have led to the present node. */
        private final byte[] address = new byte[metadata.ipVersion() == 6 ? 16 : 4];

        Walk(ToIntFunction<Object> numbers) {
            this.numbers = numbers;
            Arrays.fill(ofNodes, UNSEEN);
        }

        int linkOf(long target, int depth) throws IOException {
            if (target >= nodes) {
                return target == nodes ? AddressTree.MISS : ofRecord((int) target);
            }
            int node = (int) target;
            if (ofNodes[node] == UNSEEN) {
                if (depth == address.length * Byte.SIZE) {
                    throw new IOException("its tree is deeper than an address is long");
                }
                int zero = linkOf(child(node, 0), depth + 1);
                flip(depth);
                int one = linkOf(child(node, 1), depth + 1);
                flip(depth);
                boolean isOneNetwork = zero == one && zero < 0;
                ofNodes[node] = isOneNetwork ? zero : links.size() / 2;
                if (!isOneNetwork) {
                    links.addInt(zero);
                    links.addInt(one);
                }
            }
            return ofNodes[node];
        }

        private void flip(int bit) {
            address[bit / Byte.SIZE] ^= (byte) (0x80 >> (bit % Byte.SIZE));
        }

        private int ofRecord(int pointer) throws IOException {
            if (!ofRecords.containsKey(pointer)) {
                // InetAddress would turn 16 bytes of the form ::ffff:a.b.c.d into four.
                InetAddress first = address.length == 4
                        ? InetAddress.getByAddress(address)
                        : Inet6Address.getByAddress(null, address, 0);
                Object record = reader.get(first, Object.class);
                int number = record == null ? -1 : numbers.applyAsInt(record);
                ofRecords.put(pointer, number < 0 ? AddressTree.MISS : ~number);
            }
            return ofRecords.get(pointer);
        }
    }
}
