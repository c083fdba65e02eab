package io.millrace.query.scalar;

/** Calls for {@link FunctionTablesTest}. */
final class JsonTables {
    static final String JSON = """
            json_extract(doc, '$.a[0]') => json 1
            json_extract(doc, 'a[-2].b') => json "é\\n😀"
            json_extract(doc, '.a[#-3]') => json 1
            json_extract(doc, '$[''x y'']') => json 2.50
            json_extract(doc, '["x y"]') => json 2.50
            json_extract(doc, '$."x y"') => json 2.50
            json_extract(doc, 'x y') => json 2.50
            json_extract(doc, 'é') => json true
            json_extract(doc, '$id') => json 4
            json_extract(doc, 'A') => NULL
            json_extract(doc, 'a[2]') => NULL
            json_extract(doc, 'a[3].b') => NULL
            json_extract(seven, 'a') => NULL
            json_extract(tags, -1) => json "😀"
            json_extract(tags, from_json('1')) => json "7"
            json_extract(doc, from_json('"a[0]"')) => json 1
            json_extract(nested, 'k[1]') => json 2
            json_extract(' { "😀" : [ 1 , 2 ] } ', '$') => json {"😀":[1,2]}
            json_extract('{"a": oops}', 'a') => refused well-formed JSON
            json_extract(doc, 'a[') => refused a path like
            json_extract(doc, '$.*') => refused no wildcard
            json_extract(1, 'a') ==> refused needs JSON
            json_extract_string(tags, 3) => 'é'
            json_extract_string('{"a": {"b": 1.0}}', 'a') => '{"b":1.0}'
            to_json('é"😀') => '"é\\"😀"'
            to_json(json_extract(doc, 'a')) => '[1,{"b":"é\\n😀"},null]'
            to_json(price) => '-12.345'
            to_json(ts) => '"2024-03-10T14:05:09.120Z"'
            to_json(NULL) => 'null'
            from_json('[1e3, "é😀", {}]') => json [1e3,"é😀",{}]
            from_json(nested) => json {"k":[1,2]}
            from_json('null') => NULL
            from_json('[1] 2') => refused well-formed JSON
            json_valid('{"é": "😀"}') => true
            json_valid('{"a": 1,}') => false
            json_valid('') => false
            json_valid(doc) => true
            json_valid(word) => false
            json_valid(NULL) => false
            json_valid(concat(repeat('[', 500), repeat(']', 500))) => true
            json_valid(concat(repeat('[', 501), repeat(']', 501))) => false
            json_type(doc) => 'object'
            json_type(' []') => 'array'
            json_type(nested) => 'object'
            json_type(word) => 'string'
            json_type('-1.5') => 'number'
            json_type(FALSE) => 'boolean'
            json_type('null') => 'null'
            json_type('é') => 'invalid'
            json_length(doc) => 4
            json_length('["é,😀", [1, 2]]') => 2
            json_length(seven) => fails an array or an object
            """;

    static final String ARRAYS = """
            array_length(tags) => 7
            array_length('[ ]') => 0
            array_length(split('é,😀', ',')) => 2
            array_length(doc) => fails needs an array
            array_length('{}') => refused needs an array
            array_contains(tags, '😀') => true
            array_contains('[70e-1]', 7) => true
            array_contains('[100]', 1e2) => true
            array_contains('[-0.0]', 0) => true
            array_contains('[-7, 70, 0.7, "7"]', 7) => false
            array_contains('[9007199254740993]', 9007199254740992) => false
            array_contains('[false, "true"]', TRUE) => false
            array_contains('[{"b": [1.0], "a": "é"}]', from_json('{"a": "\\u00e9", "b": [1]}')) => true
            array_position(tags, 'é') => 4
            array_position(tags, '7') => 2
            array_position(tags, 8) => 0
            array_position(tags, NULL) => 5
            array_position(NULL, 1) => NULL
            array_remove(tags, seven) => json ["7","\\u00e9",null,"é","😀"]
            array_remove('[null, "", 1]', NULL) => json ["",1]
            array_remove(NULL, 1) => NULL
            array_distinct(tags) => json [7,"7","\\u00e9",null,"😀"]
            array_distinct('[["a,b"], ["a", "b"], [1], [1.0], ["1"]]') => json [["a,b"],["a","b"],[1],["1"]]
            array_union('[1, 1, "é"]', '[2, 1.0, "😀"]') => json [1,"é",2,"😀"]
            array_intersect(tags, '["😀", 7.00, 9]') => json [7,"😀"]
            array_except(tags, '["é", null]') => json [7,"7","😀"]
            array_except('[]', seven) => fails needs an array
            array_to_string(tags, '😀') => '7😀7😀7.0😀é😀é😀😀'
            array_to_string('[null, "", [1, 2]]', ',') => ',[1,2]'
            array_to_string('[]', ',') => ''
            """;

    private JsonTables() {}
}
