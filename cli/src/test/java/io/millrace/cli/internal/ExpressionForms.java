package io.millrace.cli.internal;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The forms of expressions for {@link RandomSql}, by type: I is BIGINT, D DOUBLE, M DECIMAL, S STRING, B BOOLEAN and T TIMESTAMP. N is any
 * number, and X an exact one.
 */
final class ExpressionForms {
    /** DOUBLEs whose last digit may differ, so that nothing may be decided by them. */
    static final List<String> ROUNDED = RandomSql.forms("""
            {sin|cos|atan|tanh}({N})
            {tan|sinh|cosh|exp}({i|d|w})
            atan2({X}, {X})
            pi() * {N}
            -- Outside its domain a function gives NULL, and so does dividing by zero.
            {X} / {X} => $1 / nullif($2, 0)
            {ln|log|log10|log2}({N}) => $1(CASE WHEN $2 > 0 THEN $2 END)
            {asin|acos}({N}) => $1(CASE WHEN abs($2) <= 1 THEN $2 END)
            {power|pow}({N}, {0|1|2|3})
            power(abs({n}) + 1, {d|i})
            """);

    /** Numbers past the 53 bits of a DOUBLE and the 64 of a long, which would overflow inside other forms. */
    static final List<String> LARGE = RandomSql.forms("""
            {i} * 90071992547409931 {+|-} {i}
            (i * 90071992547409931 + j) % {7|-1000003|4294967297}
            i * 90071992547409931 + g {=} i * 90071992547409931
            i + 9007199254740992 {|NOT} IN (9007199254740993, 9007199254740990.0, {9007199254740995|NULL})
            w * 1234567890123456789012.5 {+|-} {m}
            (w * 1234567890123456789012.5) % {0.7|-98765432109876543210.25|3}
            w * 1234567890123456789012.5 {=} m * 1234567890123456789012.5
            {round|trunc}(w * 1234567890123456789012.5, {0|2|-3})
            {floor|ceil|abs}(w * 1234567890123456789012.5)
            CAST(w * 1234567890123456789012.5 AS {VARCHAR|DOUBLE|DECIMAL(30, 1)})
            TRY_CAST(w * 1234567890123456789012.5 AS DECIMAL(22, 0))
            TRY_CAST(i * 3074457345618258602.0 AS BIGINT)
            {CAST|TRY_CAST}(12345678901234567890.5 AS {VARCHAR|DOUBLE|DECIMAL(30, 2)})
            """);

    private static final List<String> OF_ANY_TYPE = RandomSql.forms("""
            CASE WHEN {B} THEN {?} ELSE {?} END
            CASE WHEN {B} THEN {?} WHEN {B} THEN NULL WHEN {B} THEN {?} END
            CASE {I} WHEN {I} THEN {?} WHEN {n} THEN {?} ELSE {?} END
            CASE {S} WHEN {s} THEN {?} WHEN NULL THEN {?} WHEN {S} THEN {?} END
            coalesce({?}, NULL, {?}, {?})
            ifnull({?}, {?})
            nullif({?}, {?})
            if({B}, {?}, {?})
            """);

    private static final List<String> OF_NUMBERS = RandomSql.forms("""
            {?} {+|-} {?}
            {?} {+|-} {I} {+|-} {i}
            {i} {+|-} {?} * {i}
            - {?}
            abs({?})
            coalesce({I}, {?})
            CASE WHEN {B} THEN {I} ELSE {?} END
            -- Dividing by zero gives NULL.
            {?} % {?} => $1 % nullif($2, 0)
            mod({?}, {I}) => $1 % nullif($2, 0)
            -- DuckDB's pass over NULLs.
            {greatest|least}({?}, {?}) => CASE WHEN $2 IS NOT NULL AND $3 IS NOT NULL THEN $1($2, $3) END
            """);

    private static final List<String> BIGINTS = RandomSql.forms("""
            {I} * {i}
            sign({N}) => sign($1)::BIGINT
            bitand({I}, {I}) => $1 & $2
            bitor({I}, {I}) => $1 | $2
            bitxor({I}, {I}) => xor($1, $2)
            bitnot({I}) => ~ $1
            round({I}, {0|-1})
            CAST({B} AS BIGINT)
            -- A cast cuts where DuckDB's rounds.
            {CAST|TRY_CAST}({M} AS BIGINT) => trunc($2)::BIGINT
            {d}::BIGINT => trunc($1)::BIGINT
            TRY_CAST({s|g_text} AS BIGINT)
            CAST(CAST({I} AS VARCHAR) AS BIGINT)
            char_length({S}) => length($1)
            -- length counts bytes, and indexof counts from 0.
            length({S}) => strlen($1)
            indexof({S}, {s}) => strpos($1, $2) - 1
            {strpos|instr}({S}, {s})
            {year|quarter|month|day|hour|minute|second|dayofweek|dayofyear|weekofyear}({T})
            extract({year|month|week|day|hour|dow|isodow|doy|millisecond|microsecond} FROM {T})
            date_part('{quarter|minute|second}', {T})
            -- Arrays count from 0.
            CAST(doc.xs[{0|1|3}] AS BIGINT) => (doc ->> '$.xs[$1]')::BIGINT
            CAST(doc.xs[-{1|2}] AS BIGINT) => (doc ->> '$.xs[#-$1]')::BIGINT
            doc.items[{0|1}].q::BIGINT => (doc ->> '$.items[$1].q')::BIGINT
            CAST(doc -> 'xs' ->> {0|2} AS BIGINT)
            {array_length|json_length}(doc.xs) => json_array_length(doc, '$.xs')::BIGINT
            """);

    private static final List<String> DOUBLES = RandomSql.forms("""
            {D} {+|-|*} {n}
            {I} / {I} => $1 / nullif($2, 0)
            {n} / {D} => $1 / nullif($2, 0)
            {floor|ceil|ceiling|round|trunc}({D})
            round(d, {1|2})
            sqrt(abs({D}))
            CAST({x} AS DOUBLE)
            TRY_CAST({s|digits} AS DOUBLE)
            -- Text that spells a number works as one.
            digits {-|*} {d} => digits::DOUBLE $1 $2
            doc.a.{v|V} * {d} => (doc ->> '$.a.$1')::DOUBLE * $2
            """);

    private static final List<String> DECIMALS = RandomSql.forms("""
            {m} * {m}
            {floor|ceil|round|trunc}({M})
            {round|trunc}({M}, {1|2|-1})
            CAST({X} AS DECIMAL({18|30}, {0|1|4}))
            TRY_CAST({X} AS DECIMAL(3, {1|2}))
            CAST({d|digits} AS DECIMAL(9, {2|3}))
            """);

    private static final List<String> STRINGS = RandomSql.forms("""
            {S} || {S} => $1 || $2
            {S} || {I} || {s}
            concat({S}, {I}, NULL, {S})
            concat_ws({s}, {S}, {S}, {i})
            CAST({I} AS VARCHAR)
            CAST({m|w|b} AS VARCHAR)
            substr({S}, {1|2|4|-1|-2})
            substr({S}, {i|g}, {i|g|2})
            {left|right}({S}, {i})
            replace({S}, {s}, {s})
            repeat({s}, {i|g})
            split_part({S}, '{,|a| |ab}', {1|2|3|-1})
            {md5|sha1|sha256}({S})
            chr({97|233|26085|128512} + abs(i)) => chr(($1 + abs(i))::INT)
            regexp_extract({S}, '{[a-z]+|b.|\\pL$|^..}')
            regexp_extract({S}, '(.)(b)', {1|2})
            date_format({T}, 'yyyy-MM-dd HH:mm:ss.SSS') => strftime($1, '%Y-%m-%d %H:%M:%S.%g')
            doc ->> 'x y'
            CAST(doc['x y'] AS VARCHAR) => doc ->> 'x y'
            json_extract_string(doc, '{$.a.v|$.a.ok|$.items[0]|$.xs|$.none}')
            -- These take NULL for ''.
            {upper|lower|trim|ltrim|rtrim}({S}) => $1(coalesce($2, ''))
            {trim|ltrim|rtrim}({S}, '{a|ab|é |😀a}') => $1(coalesce($2, ''), '$3')
            -- substring counts from 0, padding never shortens, and every match is replaced.
            substring({S}, {0|1|3}, {0|1|2}) => substring($1, $2 + 1, $3)
            {lpad|rpad}({s}, {0|3|7}, '{*|é日}') => $1($2, greatest($3, length($2))::INT, '$4')
            regexp_replace({S}, '{a|[^a]|b+}', '{|é|<>}') => regexp_replace($1, '$2', '$3', 'g')
            reverse({S})
            """);

    private static final List<String> BOOLEANS = RandomSql.forms("""
            {N} {=} {N}
            {X} {=} {X}
            {S} {=} {S}
            {T} {=} {T}
            {B} {=} {B}
            {i} + {i} {=} {i} * {i}
            {B} {AND|OR} {B}
            {B} {AND|OR} NULL
            {B} OR {B} AND {|NOT} {B}
            NOT {B} {AND|OR} {B}
            NOT {I} {=} {I}
            {N} IS {|NOT} NULL
            {S} IS {|NOT} NULL
            {B} IS {|NOT} {NULL|TRUE|FALSE}
            {N} IS {|NOT} DISTINCT FROM {N}
            {S} IS {|NOT} DISTINCT FROM {S}
            {T} IS {|NOT} DISTINCT FROM {T}
            {B} IS {|NOT} DISTINCT FROM {b|NULL}
            {N} {|NOT} IN ({-1|0|2}, {1|0.5|-0.25|2e0}, {3|-2|1.50|NULL})
            {N} {|NOT} IN ({n}, {0|1|NULL}, {N}, {-1|2.5})
            {S} {|NOT} IN ('{a|é|}', '{ab|日本語}', {'b'|'it''s'|NULL})
            {S} {|NOT} IN ({S}, {'a'|NULL}, {s})
            {T} {|NOT} IN ({t}, {T})
            {N} {|NOT} BETWEEN {N} AND {N}
            {I} {|NOT} BETWEEN {-2|NULL} AND {I} AND {B}
            {S} {|NOT} BETWEEN {S} AND {S}
            {T} {|NOT} BETWEEN {T} AND {T}
            {S} {|NOT} {LIKE|ILIKE} '{|%|_|a|é|_%}{|%|_|b|本|\\}{|%|_|b|%b}'
            {S} {|NOT} LIKE {S}
            {S} LIKE '{%!%|a!_b|%!_%|_!!}' ESCAPE '!'
            {contains|starts_with|ends_with}({S}, {s})
            regexp_matches({S}, '{^a|b$|^.$|[é日]|(?i)ж}')
            CAST({I} AS BOOLEAN)
            t {=} '2024-03-10 07:00:00'
            digits {=} {n} => digits::DOUBLE $1 $2
            doc.a.v {=} {n} => (doc ->> '$.a.v')::DOUBLE $1 $2
            doc['x y'] {=} {s} => (doc ->> 'x y') $1 $2
            doc.a.ok {AND|OR} {B} => (doc ->> '$.a.ok')::BOOLEAN $1 $2
            doc.{a|a.v|a.none.v|xs[1]} IS NULL => (doc ->> '$.$1') IS NULL
            doc.xs[0] {|NOT} IN (1, -2, {i}) => (doc ->> '$.xs[0]')::BIGINT $1 IN (1, -2, $2)
            """);

    private static final List<String> TIMESTAMPS = RandomSql.forms("""
            {T} {+|-} INTERVAL '{1|36|90}' {MILLISECOND|SECOND|MINUTE|HOUR|DAY}
            {T} {+|-} INTERVAL {2|45} {SECONDS|DAYS} - INTERVAL '{1 hour|5 minutes}'
            INTERVAL '1' {HOUR|WEEK} + {T}
            date_trunc('{year|quarter|month|week|day|hour|minute|second}', {T}) => date_trunc('$1', $2)::TIMESTAMP
            CAST({T} AS DATE) => $1::DATE::TIMESTAMP
            CAST(CAST({T} AS VARCHAR) AS TIMESTAMP)
            epoch_ms({i} * 86400123)
            coalesce(TRY_CAST({s|'2024-02-30'|'2024-02-29 01:02:03'} AS TIMESTAMP), {T})
            """);

    private static final Map<Character, List<String>> BY_TYPE = Map.of(
            'I', forms('I', BIGINTS, OF_NUMBERS),
            'D', forms('D', DOUBLES, OF_NUMBERS),
            'M', forms('M', DECIMALS, OF_NUMBERS),
            'S', forms('S', STRINGS, List.of()),
            'B', forms('B', BOOLEANS, List.of()),
            'T', forms('T', TIMESTAMPS, List.of()));

    private ExpressionForms() {}

    static List<String> of(char type) {
        return BY_TYPE.getOrDefault(type, List.of());
    }

    private static List<String> forms(char type, List<String> own, List<String> shared) {
        return Stream.of(own, shared, OF_ANY_TYPE)
                .flatMap(List::stream)
                .map(form -> form.replace("{?}", "{" + type + "}"))
                .toList();
    }
}
