package io.millrace.query.internal.function.address;

import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.geoip.GeoIpFiles;
import io.millrace.query.internal.geoip.GeoIpLookup;
import io.millrace.query.internal.geoip.GeoIpTable;
import io.millrace.query.internal.geoip.RecordPaths;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.syntax.ValidationException;
import java.util.List;

/** The functions of IP addresses. */
public final class AddressFunctions {
    private AddressFunctions() {}

    public static List<FunctionDefinition> all() {
        return List.of(FunctionDefinition.Group.TEXT.define(
                "geoip(ip[, value])",
                "What a MaxMind file says of an IPv4 or IPv6 address: its country's code, or a value such as 'city', 'asn' or 'country.names.de'."
                        + " NULL if the file has none, or the text is no address.",
                AddressFunctions::geoIp));
    }

    private static Term geoIp(FunctionCall call) {
        if (!call.value(0).isText() && !call.value(0).isNullConstant()) {
            throw call.refusal(
                    0, "needs an address as text, but got " + call.value(0).type());
        }
        String value = call.count() > 1
                ? call.literal(1, String.class, "the name of a value in quotes, such as 'city',")
                : RecordPaths.DEFAULT;
        GeoIpTable table = ValidationException.at(call.span(), () -> {
            GeoIpFiles files = call.terms().geoIpFiles();
            if (files.paths().isEmpty()) {
                throw new ValidationException(
                        call.span(),
                        "geoip has no MaxMind file to look addresses up in",
                        GeoIpFiles.SETTING.advise("name one with"));
            }
            return files.table(value);
        });
        String method = switch (table.type().kind()) {
            case BOOLEAN -> "truth";
            case BIGINT -> "whole";
            case DOUBLE -> "real";
            default -> "text";
        };
        CallSite.Maker site = new CallSite.Maker(GeoIpLookup.class, table, context -> new GeoIpLookup(context, table));
        return call.formula(site, "~." + method + "($0)", table.type(), call.text(0));
    }
}
