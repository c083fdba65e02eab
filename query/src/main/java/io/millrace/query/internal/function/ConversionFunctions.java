package io.millrace.query.internal.function;

import io.millrace.query.internal.bind.FunctionCall;
import io.millrace.query.internal.bind.FunctionDefinition;
import io.millrace.query.internal.bind.Term;
import io.millrace.query.internal.runtime.CallSite;
import io.millrace.query.internal.runtime.scalar.Encoding;
import io.millrace.query.internal.runtime.scalar.Encodings;
import io.millrace.query.internal.runtime.scalar.HexNumbers;
import io.millrace.query.internal.runtime.scalar.MessageDigests;
import io.millrace.row.FieldType;
import java.util.List;

/** Encodings and hashes. */
final class ConversionFunctions {
    private static final FunctionDefinition.Group CONVERSION = FunctionDefinition.Group.CONVERSION;
    private static final CallSite.Maker HEX = CallSite.Maker.of(HexNumbers.class, HexNumbers::new);
    private static final ArgumentBinder<Encoding, Encodings> ENCODINGS =
            new ArgumentBinder<>(Encodings.class, Encodings::new, Encoding::named);
    private static final String ENCODE = "~.encode($0, $1)";
    private static final String DECODE = "~.decode($0, $1)";

    private ConversionFunctions() {}

    static List<FunctionDefinition> all() {
        return List.of(
                CONVERSION.define(
                        "hex2dec(text)",
                        "Hexadecimal digits parsed as a BIGINT, with an optional sign and no 0x. Allocates.",
                        call -> call.formula(HEX, "~.parse($0)", FieldType.BIGINT, call.text(0))),
                CONVERSION.define(
                        "dec2hex(n)",
                        "A whole number in lower-case hexadecimal digits; -255 is '-ff'. Allocates.",
                        call -> call.formula(HEX, "~.format($0)", FieldType.STRING, call.whole(0))),
                CONVERSION.define(
                        "chr(n)",
                        "The character with this Unicode code point.",
                        call -> call.formula(
                                TextFunctions.REWRITES, "~.character($0)", FieldType.STRING, call.whole(0))),
                CONVERSION.define(
                        "encode(x, encoding)",
                        "BYTES, or a text's UTF-8, encoded as 'base64', 'hex' or 'url'. Allocates.",
                        call -> coded(call, ENCODE)),
                CONVERSION.define(
                        "decode(text, encoding)",
                        "The text decoded from 'base64', 'hex' or 'url'. Bytes that are not UTF-8 fail the row. Allocates.",
                        call -> coded(call, DECODE)),
                CONVERSION.define(
                        "url_encode(text)",
                        "The text for a URL's query: + for a space, and %XX for each byte but letters, digits and -_.~."
                                + " Allocates.",
                        call -> asUrl(call, ENCODE)),
                CONVERSION.define(
                        "url_decode(text)",
                        "The text decoded from a URL's query, in which + is a space. Allocates.",
                        call -> asUrl(call, DECODE)),
                hash("md5", "MD5"),
                hash("sha1", "SHA-1"),
                hash("sha256", "SHA-256"),
                hash("sha512", "SHA-512"));
    }

    private static Term coded(FunctionCall call, String java) {
        return call.formula(ENCODINGS.at(call, 1), java, FieldType.STRING, CallArguments.bytes(call, 0), call.text(1));
    }

    private static Term asUrl(FunctionCall call, String java) {
        return call.formula(
                ENCODINGS.of("url"),
                java,
                FieldType.STRING,
                CallArguments.bytes(call, 0),
                CallArguments.constant(call, "url"));
    }

    private static FunctionDefinition hash(String name, String algorithm) {
        CallSite.Maker site =
                new CallSite.Maker(MessageDigests.class, algorithm, context -> new MessageDigests(context, algorithm));
        return CONVERSION.define(
                name + "(x)",
                "The " + algorithm
                        + " hash of BYTES, or of a text's UTF-8, in lower-case hexadecimal digits. Allocates.",
                call -> call.formula(site, "~.hash($0)", FieldType.STRING, CallArguments.bytes(call, 0)));
    }
}
