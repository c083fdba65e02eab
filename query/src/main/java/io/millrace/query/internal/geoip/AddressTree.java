package io.millrace.query.internal.geoip;

import java.util.Arrays;

/**
 * Finds the number of an address's value, bit by bit. A link is a node's index or, if negative, the complement of a value's number. It lies on the heap,
 * so no row waits for a page of a file. Immutable.
 */
final class AddressTree {
    /** The link of the addresses that have no value. */
    static final int MISS = Integer.MIN_VALUE;

    private static final int SHORTCUT_BITS = 16;

    /** For each node, the links of its bits 0 and 1. */
    private final int[] links;

    private final int ipv6Root;

    /** Where the first bits of an IPv4 address lead. */
    private final int[] shortcuts = new int[1 << SHORTCUT_BITS];

    AddressTree(int[] links, int root, boolean hasIpv6) {
        this.links = links;
        this.ipv6Root = hasIpv6 ? root : MISS;
        // A file of both kinds has the IPv4 addresses after 96 zeros.
        int ipv4Root = hasIpv6 ? follow(follow(root, 0, Long.SIZE), 0, Integer.SIZE) : root;
        Arrays.setAll(shortcuts, first -> follow(ipv4Root, (long) first << (Long.SIZE - SHORTCUT_BITS), SHORTCUT_BITS));
    }

    /** Negative if it has no value. */
    int find(IpAddress address) {
        int rest = Integer.SIZE - SHORTCUT_BITS;
        int link = address.isIpv4()
                ? follow(shortcuts[(int) address.low >>> rest], address.low << (Long.SIZE - rest), rest)
                : follow(follow(ipv6Root, address.high, Long.SIZE), address.low, Long.SIZE);
        return link == MISS ? -1 : ~link;
    }

    /** Goes by so many of the highest bits, or until a link is no node's. */
    private int follow(int from, long bits, int count) {
        int link = from;
        for (int i = 0; i < count && link >= 0; i++) {
            link = links[2 * link + (int) (bits << i >>> (Long.SIZE - 1))];
        }
        return link;
    }
}
