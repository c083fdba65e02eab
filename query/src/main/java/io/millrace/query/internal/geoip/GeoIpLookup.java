package io.millrace.query.internal.geoip;

import io.millrace.query.internal.runtime.CallSite;
import io.millrace.row.internal.Text;
import org.agrona.concurrent.UnsafeBuffer;

/** One call of {@code geoip}. It has a method for each type of value. */
public final class GeoIpLookup extends CallSite {
    private final GeoIpTable table;
    private final IpAddress address = new IpAddress();
    private final UnsafeBuffer texts;
    private final Text result = Text.view(false);

    public GeoIpLookup(Context context, GeoIpTable table) {
        super(context);
        this.table = table;
        this.texts = new UnsafeBuffer(table.texts);
    }

    public Text text(Text ip) {
        long place = whole(ip);
        return result.wrap(texts, (int) (place >>> Integer.SIZE), (int) place);
    }

    public double real(Text ip) {
        return Double.longBitsToDouble(whole(ip));
    }

    public boolean truth(Text ip) {
        return whole(ip) != 0;
    }

    public long whole(Text ip) {
        int number = address.read(ip) ? table.tree.find(address) : -1;
        if (number < 0) {
            orNull(null);
            return 0;
        }
        return table.values[number];
    }
}
