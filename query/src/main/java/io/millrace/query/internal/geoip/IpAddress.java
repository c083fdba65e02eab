package io.millrace.query.internal.geoip;

import io.millrace.row.internal.Text;
import java.util.HexFormat;

/** An IP address, read from text with no allocation and no look-up of names. One thread owns it. */
final class IpAddress {
    private static final int GROUPS = 8;
    private static final int MAX_CHARS = 45;
    private static final long IPV4_MAPPED = 0xFFFFL << Integer.SIZE;

    private final int[] groups = new int[GROUPS];

    /** The 128 bits. An IPv4 address is held in its mapped form, {@code ::ffff:a.b.c.d}. */
    long high;

    long low;

    boolean isIpv4() {
        return high == 0 && (low & -1L << Integer.SIZE) == IPV4_MAPPED;
    }

    /** Whether the text is an address, with nothing but white space around it. */
    boolean read(Text text) {
        int from = 0;
        int to = text.length();
        while (from < to && text.byteAt(from) <= ' ') {
            from++;
        }
        while (from < to && text.byteAt(to - 1) <= ' ') {
            to--;
        }
        long dotted = dotted(text, from, to);
        high = 0;
        low = IPV4_MAPPED | dotted;
        return dotted >= 0 || (to - from <= MAX_CHARS && readIpv6(text, from, to));
    }

    /** Negative unless it is four numbers up to 255. Some programs take a leading zero for octal, so that is none. */
    private static long dotted(Text text, int from, int to) {
        long address = 0;
        int at = from;
        for (int part = 0; part < 4; part++) {
            if (part > 0 && (at == to || text.byteAt(at++) != '.')) {
                return -1;
            }
            int start = at;
            int value = 0;
            for (; at < to && at - start < 3 && text.byteAt(at) >= '0' && text.byteAt(at) <= '9'; at++) {
                value = value * 10 + text.byteAt(at) - '0';
            }
            if (at == start || value > 0xFF || (at - start > 1 && text.byteAt(start) == '0')) {
                return -1;
            }
            address = address << Byte.SIZE | value;
        }
        return at == to ? address : -1;
    }

    private boolean readIpv6(Text text, int from, int to) {
        boolean startsWithGap = to - from >= 2 && text.byteAt(from) == ':' && text.byteAt(from + 1) == ':';
        int gap = startsWithGap ? 0 : -1;
        int count = 0;
        for (int at = startsWithGap ? from + 2 : from; at < to; ) {
            int start = at;
            int value = 0;
            for (; at < to && at - start < 4 && HexFormat.isHexDigit(text.byteAt(at)); at++) {
                value = value << 4 | HexFormat.fromHexDigit(text.byteAt(at));
            }
            if (at < to && text.byteAt(at) == '.') {
                return endInIpv4(dotted(text, start, to), count, gap);
            }
            if (at == start || count == GROUPS || (at < to && (text.byteAt(at++) != ':' || at == to))) {
                return false;
            }
            groups[count++] = value;
            if (gap < 0 && at < to && text.byteAt(at) == ':') {
                gap = count;
                at++;
            }
        }
        return join(count, gap);
    }

    private boolean endInIpv4(long dotted, int count, int gap) {
        if (dotted < 0 || count > GROUPS - 2) {
            return false;
        }
        groups[count] = (int) (dotted >>> Short.SIZE);
        groups[count + 1] = (int) (dotted & 0xFFFF);
        return join(count + 2, gap);
    }

    /** The zeros that {@code ::} stands for go before the group at {@code gap}, which is negative where there is none. */
    private boolean join(int count, int gap) {
        int zeros = GROUPS - count;
        if ((gap < 0) != (zeros == 0)) {
            return false;
        }
        for (int i = 0; i < GROUPS; i++) {
            high = high << Short.SIZE | low >>> (Long.SIZE - Short.SIZE);
            low = low << Short.SIZE | (i < gap ? groups[i] : i < gap + zeros ? 0 : groups[i - zeros]);
        }
        return true;
    }
}
