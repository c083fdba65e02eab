// Millrace's SQL. Operators of one precedence form a flat list, so a long expression needs no deep stack.
grammar Sql;

options { caseInsensitive = true; }

statement
    : SELECT selectItem (',' selectItem)* FROM input=label alias? where? groupBy? window?
      (having with? | with having?)? ';'? EOF
    ;

selectItem : (qualifier=name '.')? star='*' | expression alias? ;
alias      : AS label | bare=(NAME | BACKTICKED | DOUBLE_QUOTED | TIMESTAMP) ;
where      : WHERE expression ;
groupBy    : GROUP BY expression (',' expression)* ;
window     : WINDOW_NAME arguments ;
having     : HAVING expression ;
with       : WITH '(' option (',' option)* ')' ;
option     : key=name '=' (sign='-'? NUMBER | STRING | label) ;

expression  : conjunction (operators+=OR conjunction)* ;
conjunction : negation (operators+=AND negation)* ;
negation    : NOT negation | predicate ;
predicate   : sum (operators+=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=') sum)? (IS NOT? NULL)? ;
sum         : product (operators+=('+' | '-') product)* ;
product     : signed (operators+=('*' | '/' | '%') signed)* ;
signed      : sign=('+' | '-') signed | primary ;

primary
    : literal=(NUMBER | STRING | DOUBLE_QUOTED | TRUE | FALSE | NULL)
    | TIMESTAMP time=STRING
    | call
    | name ('.' label)?
    | '(' expression ')'
    ;

call      : (name | WINDOW_NAME) arguments ;
arguments : '(' (star='*' | expression (',' expression)*)? ')' ;

name  : NAME | BACKTICKED | TIMESTAMP | BY | CLAUSE_WORD ;
// Where no string can stand, "x" is a name.
label : name | DOUBLE_QUOTED ;

AND       : 'AND' ;
AS        : 'AS' ;
BY        : 'BY' ;
FALSE     : 'FALSE' ;
FROM      : 'FROM' ;
GROUP     : 'GROUP' ;
HAVING    : 'HAVING' ;
IS        : 'IS' ;
NOT       : 'NOT' ;
NULL      : 'NULL' ;
OR        : 'OR' ;
SELECT    : 'SELECT' ;
TIMESTAMP : 'TIMESTAMP' ;
TRUE      : 'TRUE' ;
WHERE     : 'WHERE' ;
WITH      : 'WITH' ;

WINDOW_NAME : ('TUMBLING' | 'SLIDING' | 'COUNTING' | 'SESSION') 'WINDOW' ;

// Words of SQL that no rule takes. UnsupportedSyntax refuses them by name.
RESERVED_WORD : 'ALL' | 'CASE' | 'DISTINCT' ;
// These may name a field, but are never taken for an alias that has no AS.
CLAUSE_WORD
    : 'ASOF' | 'BETWEEN' | 'CONTAINS' | 'CROSS' | 'EXCEPT' | 'FILTER' | 'FULL' | 'GLOBAL' | 'ILIKE' | 'IN' | 'INNER'
    | 'INTERSECT' | 'ISNULL' | 'JOIN' | 'LEFT' | 'LIKE' | 'LIMIT' | 'MATCHES' | 'MATCH_RECOGNIZE' | 'NOTNULL' | 'ORDER'
    | 'OVER' | 'RIGHT' | 'UNION' | 'WINDOW'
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
STRAY : '/*' | '||' | '&&' | '::' | '->' | . ;

fragment DIGIT : [0-9] ;
// Beyond ASCII, all but the blocks of punctuation and symbols. Unicode's own letter class is slow to load.
fragment LETTER options { caseInsensitive = false; }
    : [A-Za-z_\u00B5\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u1FFF\u3040-\uD7FF\uF900-\uFDFF\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFF}]
    ;
