package io.millrace.query.internal.runtime.scalar;

import java.net.URL;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/** A way to encode bytes in ASCII. */
public enum Encoding {
    BASE64,
    HEX,
    URL;

    public static Encoding named(String name) {
        return Arrays.stream(values())
                .filter(encoding -> encoding.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new BadArgumentException("'base64', 'hex' or 'url'"));
    }

    String encode(byte[] bytes) {
        return switch (this) {
            case BASE64 -> Base64.getEncoder().encodeToString(bytes);
            case HEX -> HexFormat.of().formatHex(bytes);
            // Latin-1 carries each byte as it is. RFC 3986 differs from the JDK in two characters.
            case URL ->
                URLEncoder.encode(new String(bytes, StandardCharsets.ISO_8859_1), StandardCharsets.ISO_8859_1)
                        .replace("*", "%2A")
                        .replace("%7E", "~");
        };
    }

    /**
     * Decodes text that has one char for each byte. Throws {@link IllegalArgumentException} if it is not in this
     * encoding.
     */
    byte[] decode(String text) {
        return switch (this) {
            case BASE64 -> Base64.getDecoder().decode(text.replace("\r", "").replace("\n", ""));
            case HEX -> HexFormat.of().parseHex(text);
            case URL -> {
                if (text.contains("%+") || text.contains("%-")) {
                    throw new IllegalArgumentException("the JDK would take the sign for a digit");
                }
                yield URLDecoder.decode(text, StandardCharsets.ISO_8859_1).getBytes(StandardCharsets.ISO_8859_1);
            }
        };
    }
}
