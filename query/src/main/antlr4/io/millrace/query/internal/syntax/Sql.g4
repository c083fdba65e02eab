// Millrace's SQL. Operators of one precedence form a flat list, so a long expression needs no deep stack.
grammar Sql;

options { caseInsensitive = true; }

script : statement (';'+ statement)* ';'* EOF ;

statement
    : query
    | (EXECUTE STATEMENT SET BEGIN)? insert
    | CREATE TEMPORARY? (create | function)
    | BEGIN STATEMENT SET
    | END
    ;

insert   : INSERT INTO target=label labels? query ;
labels   : '(' label (',' label)* ')' ;
function : FUNCTION label AS STRING ;

create
    : kind=(STREAM | TABLE | VIEW) (IF NOT EXISTS)? label
      (AS query | ('(' member (',' member)* ')')? (PARTITIONED BY labels)? with?)
    ;

member
    : WATERMARK FOR time=label AS expression
    | PRIMARY KEY labels (NOT ENFORCED)?
    | column=label (AS expression | type masking? (NOT? NULL)? (PRIMARY KEY (NOT ENFORCED)?)? (COMMENT STRING)?)
    ;

masking : MASKED kept* ;
kept    : KEEP end=(FIRST | LAST) NUMBER AS label ;

type   : name PRECISION? ('(' sizes+=NUMBER (',' sizes+=NUMBER)? ')')? ;

query  : (WITH view (',' view)*)? branch (UNION ALL branch)* ;
view   : label AS '(' query ')' ;
branch : (select | '(' query ')') tail* ;
select : SELECT (DISTINCT | ALL)? selectItem (',' selectItem)* FROM source join* where? groupBy? window? ;

selectItem : star | expression alias? ;
star       : (qualifier=label '.')? '*' ;
alias      : AS label | bare ;
source     : (relation | TABLE '(' windowing ')' | windowing) (FOR SYSTEM_TIME AS OF asOf)? own=alias? (recognize outer=alias?)? ;
asOf       : name '(' ')' | reference ;
relation   : label | '(' query ')' ;

// Flink's windows as table functions.
windowing
    : name '(' (label '=>')? (TABLE relation | '(' query ')') (PARTITION BY (reference | '(' reference (',' reference)* ')'))?
      (',' parameter)+ ')'
    ;

parameter : (label '=>')? expression ;

join
    : (',' | CROSS JOIN) UNNEST '(' expression ')' alias? ('(' column=label ')')?
    | (',' | CROSS JOIN) source
    | manner=(ASOF | LOOKUP)? (INNER | LEFT OUTER?)? JOIN source (ON expression | USING '(' using+=label (',' using+=label)* ')')
    ;

// StreamSQL takes the clauses in any order. A pattern has a parser of its own, which the Java API shares.
recognize : MATCH_RECOGNIZE '(' matchClause* ')' ;
matchClause
    : PARTITION BY expression (',' expression)*
    | orderBy
    | MEASURES expression AS label (',' expression AS label)*
    | (ONE ROW | ALL ROWS) PER MATCH (SHOW (EMPTY | TIMEOUT) MATCHES | OMIT EMPTY MATCHES | WITH UNMATCHED ROWS)?
    | AFTER MATCH SKIP_WORD (PAST LAST ROW | TO NEXT ROW | TO (FIRST | LAST)? label)
    | PATTERN enclosed
    | WITHIN (interval | STRING | NUMBER name)
    | SUBSET label '=' labels (',' label '=' labels)*
    | DEFINE label AS expression (',' label AS expression)*
    ;
enclosed : '(' (~('(' | ')') | enclosed)* ')' ;

where    : WHERE expression ;
groupBy  : GROUP BY groupKey (',' groupKey)* ;
groupKey : ALL | global | expression ;
window   : WINDOW_NAME arguments | global ;
global   : GLOBAL WINDOW TRIGGER WHEN expression ;

// StreamSQL and standard SQL put these in different orders.
tail
    : HAVING expression
    | QUALIFY expression
    | WINDOW namedWindow (',' namedWindow)*
    | orderBy
    | LIMIT NUMBER
    | FILL expression
    | COMMIT (label (',' label)*)? WHEN expression
    | with
    ;

namedWindow : label AS over ;
orderBy     : ORDER BY ordering (',' ordering)* ;
ordering    : expression (ASC | DESC)? (NULLS (FIRST | LAST))? ;
with        : WITH '(' option (',' option)* ')' ;
option      : key=optionKey '=' (sign='-'? NUMBER | STRING | interval | label (parenthesis='(' ')' | ('.' label)*)) ;
optionKey   : name | STRING ;

expression  : conjunction (operators+=OR conjunction)* ;
conjunction : negation (operators+=AND negation)* ;
negation    : NOT negation | sum (comparison | membership)? test? ;
comparison  : operator=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=') sum ;
test        : IS NOT? (NULL | TRUE | FALSE | DISTINCT FROM sum) ;

membership
    : NOT? (IN ('(' elements ')' | '[' elements? ']' | reference)
           | BETWEEN sum AND sum
           | matcher=(LIKE | ILIKE | CONTAINS | MATCHES) sum (ESCAPE sum)?)
    ;

// A list of many values takes the short way for each.
elements : element (',' element)* ;
element  : sign='-'? NUMBER | (TIMESTAMP | DATE)? STRING | DOUBLE_QUOTED | expression ;

sum     : product (operators+=('+' | '-' | '||') product)* ;
product : signed (operators+=('*' | '/' | '%') signed)* ;
signed  : sign=('+' | '-') signed | primary step* ;
step    : '.' label | '[' expression ']' | arrow=('->' | '->>') sign='-'? (STRING | NUMBER) | '::' type ;

primary
    : literal=(NUMBER | STRING | DOUBLE_QUOTED | TRUE | FALSE | NULL)
    | (TIMESTAMP | DATE) time=STRING
    | interval
    | choice
    | reach=(RUNNING | FINAL)? call
    | ARRAY? '[' elements? ']'
    | name
    | '(' expression ')'
    ;

reference : name ('.' label)* ;
interval  : INTERVAL amount=(STRING | NUMBER) TIME_UNIT? ;
choice    : CASE subject=expression? (WHEN tests+=expression THEN results+=expression)+ (ELSE otherwise=expression)? END ;
call      : (name | WINDOW_NAME) arguments after=nulls? (FILTER '(' where ')')? (OVER (label | over))? ;
nulls     : (IGNORE | RESPECT) NULLS ;
argument  : star | expression (AS (type | quoted=(DOUBLE_QUOTED | STRING)))? ;

arguments
    : '(' ((DISTINCT | ALL)? argument (',' argument)* (FROM from=expression (FOR length=expression)?)? nulls?)? ')'
    ;

over  : '(' base=label? (PARTITION BY keys+=expression (',' keys+=expression)*)? orderBy? frame? (WHEN condition=expression)? ')' ;
frame : (ROWS | RANGE) (BETWEEN bound AND bound | bound) ;
bound : CURRENT ROW | (UNBOUNDED | NUMBER | STRING | interval) (PRECEDING | FOLLOWING) ;

// Where no string can stand, "x" is a name.
label : name | DOUBLE_QUOTED ;
name  : word | clauseWord ;
bare  : word | DOUBLE_QUOTED ;

word
    : NAME | BACKTICKED | TIME_UNIT | ARRAY | ASC | CREATE | CURRENT | DATE | DESC | END | FIRST | FOLLOWING | INTERVAL | LAST
    | NULLS | PARTITION | PRECEDING | PRECISION | RANGE | ROW | ROWS | STREAM | TABLE | TIMESTAMP | TRIGGER
    | UNBOUNDED | UNNEST | VIEW | WATERMARK | BEGIN | COMMENT | COMMIT | ENFORCED | EXECUTE | EXISTS | FILL | FUNCTION | IF | INSERT | INTO
    | KEEP | KEY | MASKED | OF | PARTITIONED | PRIMARY | SET | STATEMENT | SYSTEM_TIME | TEMPORARY
    | AFTER | DEFINE | EMPTY | FINAL | MATCH | MEASURES | NEXT | OMIT | ONE | PAST | PATTERN | PER
    | RUNNING | SHOW | SUBSET | TIMEOUT | TO | UNMATCHED | SKIP_WORD
    ;

// These may name a field, but are never taken for an alias that has no AS.
clauseWord
    : UNSUPPORTED_WORD | ASOF | BETWEEN | BY | CONTAINS | CROSS | ELSE | ESCAPE | FILTER | FOR | GLOBAL | IGNORE
    | ILIKE | IN | INNER | JOIN | LEFT | LIKE | LIMIT | LOOKUP | MATCHES | ON | ORDER | OVER | QUALIFY | RESPECT
    | OUTER | THEN | UNION | USING | WINDOW | MATCH_RECOGNIZE | WITHIN
    ;

AFTER       : 'AFTER' ;
ALL         : 'ALL' ;
AND         : 'AND' ;
ARRAY       : 'ARRAY' ;
AS          : 'AS' ;
ASC         : 'ASC' ;
ASOF        : 'ASOF' ;
BEGIN       : 'BEGIN' ;
BETWEEN     : 'BETWEEN' ;
BY          : 'BY' ;
CASE        : 'CASE' ;
COMMENT     : 'COMMENT' ;
COMMIT      : 'COMMIT' ;
CONTAINS    : 'CONTAINS' ;
CREATE      : 'CREATE' ;
CROSS       : 'CROSS' ;
CURRENT     : 'CURRENT' ;
DATE        : 'DATE' ;
DEFINE      : 'DEFINE' ;
DESC        : 'DESC' ;
DISTINCT    : 'DISTINCT' ;
ELSE        : 'ELSE' ;
EMPTY       : 'EMPTY' ;
END         : 'END' ;
ENFORCED    : 'ENFORCED' ;
ESCAPE      : 'ESCAPE' ;
EXECUTE     : 'EXECUTE' ;
EXISTS      : 'EXISTS' ;
FALSE       : 'FALSE' ;
FILL        : 'FILL' ;
FILTER      : 'FILTER' ;
FINAL       : 'FINAL' ;
FIRST       : 'FIRST' ;
FOLLOWING   : 'FOLLOWING' ;
FOR         : 'FOR' ;
FROM        : 'FROM' ;
FUNCTION    : 'FUNCTION' ;
GLOBAL      : 'GLOBAL' ;
GROUP       : 'GROUP' ;
HAVING      : 'HAVING' ;
IF          : 'IF' ;
IGNORE      : 'IGNORE' ;
ILIKE       : 'ILIKE' ;
IN          : 'IN' ;
INNER       : 'INNER' ;
INSERT      : 'INSERT' ;
INTERVAL    : 'INTERVAL' ;
INTO        : 'INTO' ;
IS          : 'IS' ;
JOIN        : 'JOIN' ;
KEEP        : 'KEEP' ;
KEY         : 'KEY' ;
LAST        : 'LAST' ;
LEFT        : 'LEFT' ;
LIKE        : 'LIKE' ;
LIMIT       : 'LIMIT' ;
LOOKUP      : 'LOOKUP' ;
MASKED      : 'MASKED' ;
MATCH       : 'MATCH' ;
MATCHES     : 'MATCHES' ;
MATCH_RECOGNIZE : 'MATCH_RECOGNIZE' ;
MEASURES    : 'MEASURES' ;
NEXT        : 'NEXT' ;
NOT         : 'NOT' ;
NULL        : 'NULL' ;
NULLS       : 'NULLS' ;
OF          : 'OF' ;
OMIT        : 'OMIT' ;
ON          : 'ON' ;
ONE         : 'ONE' ;
OR          : 'OR' ;
ORDER       : 'ORDER' ;
OUTER       : 'OUTER' ;
OVER        : 'OVER' ;
PARTITION   : 'PARTITION' ;
PARTITIONED : 'PARTITIONED' ;
PAST        : 'PAST' ;
PATTERN     : 'PATTERN' ;
PER         : 'PER' ;
PRECEDING   : 'PRECEDING' ;
PRECISION   : 'PRECISION' ;
PRIMARY     : 'PRIMARY' ;
QUALIFY     : 'QUALIFY' ;
RANGE       : 'RANGE' ;
RESPECT     : 'RESPECT' ;
ROW         : 'ROW' ;
ROWS        : 'ROWS' ;
RUNNING     : 'RUNNING' ;
SELECT      : 'SELECT' ;
SET         : 'SET' ;
SHOW        : 'SHOW' ;
SKIP_WORD   : 'SKIP' ;
STATEMENT   : 'STATEMENT' ;
STREAM      : 'STREAM' ;
SUBSET      : 'SUBSET' ;
SYSTEM_TIME : 'SYSTEM_TIME' ;
TABLE       : 'TABLE' ;
TEMPORARY   : 'TEMPORARY' ;
THEN        : 'THEN' ;
TIMEOUT     : 'TIMEOUT' ;
TIMESTAMP   : 'TIMESTAMP' ;
TO          : 'TO' ;
TRIGGER     : 'TRIGGER' ;
TRUE        : 'TRUE' ;
UNBOUNDED   : 'UNBOUNDED' ;
UNION       : 'UNION' ;
UNMATCHED   : 'UNMATCHED' ;
UNNEST      : 'UNNEST' ;
USING       : 'USING' ;
VIEW        : 'VIEW' ;
WATERMARK   : 'WATERMARK' ;
WHEN        : 'WHEN' ;
WHERE       : 'WHERE' ;
WINDOW      : 'WINDOW' ;
WITH        : 'WITH' ;
WITHIN      : 'WITHIN' ;

WINDOW_NAME : ('TUMBLING' | 'SLIDING' | 'COUNTING' | 'SESSION') 'WINDOW' ;
TIME_UNIT   : (('NANO' | 'MICRO' | 'MILLI')? 'SECOND' | 'MINUTE' | 'HOUR' | 'DAY' | 'WEEK' | 'MONTH' | 'YEAR') 'S'? ;

// Words of SQL that no rule takes. UnsupportedSyntax refuses them by name.
UNSUPPORTED_WORD
    : 'ANTI' | 'EXCEPT' | 'EXCLUDE' | 'FETCH' | 'FULL' | 'INTERSECT' | 'ISNULL' | 'NATURAL' | 'NOTNULL'
    | 'OFFSET' | 'POSITIONAL' | 'RIGHT' | 'SEMI'
    ;

NUMBER : (DIGIT+ ('.' DIGIT*)? | '.' DIGIT+) ('E' [+-]? DIGIT+)? ;
// Else 5s and 0x1F would pass for a number and its alias.
NUMBER_WITH_LETTERS : NUMBER LETTER (LETTER | DIGIT)* ;

NAME          : LETTER (LETTER | DIGIT)* ;
STRING        : '\'' (~'\'' | '\'\'')* '\'' ;
DOUBLE_QUOTED : '"' (~'"' | '""')* '"' ;
BACKTICKED    : '`' (~'`' | '``')* '`' ;

SPACE         : [ \t\r\n\f\u00A0\u2000-\u200B\u202F\u3000\uFEFF]+ -> skip ;
LINE_COMMENT  : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;

// The lexer never fails: the parser meets what is left, and the error is worded there.
STRAY : '/*' | '&&' | . ;

fragment DIGIT : [0-9] ;
// Beyond ASCII, all but the blocks of punctuation and symbols. Unicode's own letter class is slow to load.
fragment LETTER options { caseInsensitive = false; }
    : [A-Za-z_\u00B5\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u1FFF\u3040-\uD7FF\uF900-\uFDFF\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFF}]
    ;
