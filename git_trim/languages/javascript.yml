extends: common
---
id: breakpoint
rule: {kind: debugger_statement}
---
id: print
rule:
  kind: call_expression
  has: {field: function, regex: '^(console\.(log|dir|table|trace)|process\.std(err|out)\.write)$'}
---
id: log
rule:
  kind: call_expression
  has: {field: function, regex: '(?i)^(console|(this\.)?_?log(ger)?)\.(trace|debug|info)$', not: {regex: '^console\.trace$'}}
---
id: complaint
rule:
  kind: call_expression
  has: {field: function, regex: '^console\.(warn|error)$'}
---
id: text
rule: {kind: string_fragment}
---
id: effect
rule:
  any:
    - kind: call_expression
      not:
        has:
          field: function
          regex: '^(String|Number|Boolean|JSON\.stringify|(util\.)?inspect|Object\.(keys|values|entries)|Array\.isArray|(Date|performance)\.now)$|\.(toString|toFixed|join|slice|substring|trim|includes|startsWith|endsWith|has)$'
    - kind: new_expression
    - kind: await_expression
    - kind: yield_expression
    - kind: assignment_expression
    - kind: augmented_assignment_expression
    - kind: update_expression
    - {kind: unary_expression, regex: '^delete\b'}
---
id: block
rule:
  any: [{kind: if_statement}, {kind: for_in_statement}]
---
id: entry-point
rule:
  any:
    - kind: hash_bang_line
    - {kind: member_expression, regex: '^(require\.main|process\.argv)$'}
---
id: script
rule:
  inside: {kind: program, not: {has: {kind: export_statement}}}
  any:
    - {kind: expression_statement, has: {any: [{kind: call_expression}, {kind: await_expression}]}}
    - kind: for_statement
    - kind: for_in_statement
    - kind: try_statement
---
id: function-value
rule:
  any: [{kind: arrow_function}, {kind: function_expression}]
---
id: plain-value
rule:
  any:
    - matches: function-value
    - kind: identifier
    - kind: number
    - kind: string
    - kind: regex
    - kind: 'true'
    - kind: 'false'
    - kind: 'null'
    - kind: undefined
    - any: [{kind: array}, {kind: object}, {kind: template_string}]
      not: {has: {stopBy: end, any: [{kind: identifier}, {kind: this}]}}
---
id: declaration-of-one
rule:
  any: [{kind: lexical_declaration}, {kind: variable_declaration}]
  regex: '^(const|let|var)\b'
  not: {has: {kind: variable_declarator, nthChild: 2}}
---
id: definition
rule:
  any:
    - {kind: function_declaration, has: {field: name, pattern: $NAME}}
    - matches: declaration-of-one
      has:
        kind: variable_declarator
        has: {field: name, kind: identifier, pattern: $NAME}
        any: [{not: {matches: acts}}, {has: {field: value, matches: function-value}}]
---
id: local-definition
rule:
  matches: definition
  inside:
    kind: statement_block
    inside:
      stopBy: end
      any: [{matches: function-value}, {kind: function_declaration}, {kind: method_definition}]
---
# Without imports or exports a file is a script, whose names are global.
id: in-a-module
rule:
  inside:
    kind: program
    has:
      any:
        - kind: import_statement
        - kind: export_statement
        - matches: require
        - {kind: expression_statement, regex: '^(module\.)?exports\b'}
---
id: file-definition
rule:
  all: [{matches: definition}, {matches: in-a-module}]
---
id: private-definition
rule:
  kind: method_definition
  has: {field: name, pattern: $NAME, regex: '^[#_]'}
---
id: harmless-definition
rule:
  any:
    - kind: function_declaration
    - {kind: method_definition, has: {field: name, kind: private_property_identifier}}
    - matches: declaration-of-one
      has:
        kind: variable_declarator
        not: {any: [{regex: '^_'}, {has: {field: value, not: {matches: plain-value}}}]}
---
id: upkeep
rule:
  any:
    - {kind: update_expression, has: {field: argument, kind: identifier, pattern: $NAME}}
    - kind: augmented_assignment_expression
      all:
        - has: {field: left, kind: identifier, pattern: $NAME}
        - has: {field: right, kind: number}
---
id: looks-up-names
rule:
  any:
    - {kind: call_expression, has: {field: function, regex: '^eval$'}}
    - kind: with_statement
---
id: looks-up-members
rule: {kind: subscript_expression, regex: '^this\['}
---
id: looks-up-locals
rule: {matches: looks-up-names}
---
id: require
rule:
  matches: declaration-of-one
  has: {has: {field: value, stopBy: end, kind: call_expression, regex: '^require\('}}
---
id: named-import
rule:
  any:
    - {kind: import_statement, has: {kind: import_clause}}
    - matches: declaration-of-one
      has: {has: {field: value, kind: call_expression, regex: '^require\([^()]*\)$'}}
  not:
    any:
      - inside: {kind: try_statement, stopBy: end}  # It probes for the module.
      - regex: '["''](p?react|@emotion/react)["'']'  # Markup uses these without naming them.
---
id: harmless-import
rule:
  any: [{kind: import_statement}, {matches: declaration-of-one}]
  regex: '^import type\b|["''](node:)?(assert|buffer|child_process|crypto|events|fs|https?|os|path|perf_hooks|stream|url|util|zlib)(/\w+)?["'']'
---
id: plain-statement
rule:
  any:
    - kind: expression_statement
      has:
        any: [{kind: assignment_expression}, {kind: augmented_assignment_expression}]
        has: {field: left, kind: identifier}
    - {kind: lexical_declaration, not: {matches: acts}}
    - {kind: return_statement, has: {kind: binary_expression}}
    - kind: if_statement
      has: {field: consequence, any: [{kind: statement_block}, {matches: plain-statement}]}
---
id: return
rule: {kind: return_statement}
---
id: refusal
rule: {kind: throw_statement}
---
id: result
rule: {kind: return_statement, not: {regex: '(?i)^return\s*(-?\d|none|nil|null|true|false)?;?$'}}
---
id: handler
rule:
  any: [{kind: catch_clause}, {kind: call_expression, has: {field: function, regex: '\.catch$'}}, {kind: if_statement, has: {field: condition, regex: '^\(err(or)?\)$'}}]
