extends: common
---
id: breakpoint
rule: {kind: call_expression, regex: '^runtime\.Breakpoint\(\)$'}
---
id: print
rule:
  kind: call_expression
  regex: '^(fmt\.Print(f|ln)?\(|fmt\.Fprint(f|ln)?\(\s*os\.Std(err|out)\b|print(ln)?\(|spew\.Dump\(|debug\.PrintStack\()'
---
id: log
rule:
  kind: call_expression
  has: {field: function, regex: '^(\w+\.)?(s?log|logger|logrus)\.(Trace|Debug|Info)(f|ln)?$'}
---
# The standard logger has no levels, so many projects write the level into the text.
id: complaint
rule:
  kind: call_expression
  has: {field: function, regex: '^log\.Print(f|ln)?$'}
---
id: text
rule:
  any: [{kind: interpreted_string_literal_content}, {kind: raw_string_literal_content}]
---
id: effect
rule:
  any:
    - kind: call_expression
      not: {has: {field: function, regex: '^(len|cap|string|u?int\d*|float\d+|fmt\.Sprint\w*|time\.(Now|Since))$|\.(String|Error|Len)$'}}
    - {kind: unary_expression, regex: '^<-'}
    - kind: assignment_statement
    - kind: inc_statement
    - kind: dec_statement
---
id: block
rule: {kind: if_statement}
---
id: entry-point
rule: {kind: package_clause, regex: '\bmain$'}
---
id: script
rule: {kind: function_declaration, has: {field: name, regex: '^main$'}}
---
id: plain-value
rule:
  any:
    - kind: identifier
    - kind: int_literal
    - kind: float_literal
    - kind: interpreted_string_literal
    - kind: 'true'
    - kind: 'false'
---
id: local-definition
rule:
  kind: short_var_declaration
  has: {field: left, regex: '^\w+$', has: {pattern: $NAME}}
  not: {matches: acts}
---
id: folder-definition
rule:
  inside: {kind: source_file}
  any:
    - kind: function_declaration
      has: {field: name, pattern: $NAME, regex: '^[a-z]', not: {regex: '^(init|main)$'}}
    - kind: method_declaration
      has: {field: name, pattern: $NAME, regex: '^[a-z]'}
    - any: [{kind: const_declaration}, {kind: var_declaration}, {kind: type_declaration}]
      regex: '^\w+ [a-z]\w* '
      has: {nthChild: 1, has: {field: name, pattern: $NAME}}
      not: {matches: acts}
---
id: harmless-definition
rule:
  any:
    - {kind: function_declaration, has: {field: body, kind: block}}
    - {kind: short_var_declaration, has: {field: right, has: {matches: plain-value}}}
    # With a type and another name for its value, a constant checks that the value fits.
    - {kind: const_declaration, has: {has: {field: value, has: {matches: plain-value, not: {kind: identifier}}}}}
---
id: upkeep
rule:
  any:
    - {kind: inc_statement, has: {kind: identifier, pattern: $NAME}}
    - kind: assignment_statement
      regex: '^_ = \w+$'
      has: {field: right, has: {pattern: $NAME}}
---
id: named-import
rule: {kind: import_spec, not: {regex: '^[_.] '}}
---
id: import-list
rule: {kind: import_declaration}
---
id: checked-import
rule: {kind: import_spec}
---
id: plain-statement
rule:
  any:
    - kind: assignment_statement
      has: {field: left, regex: '^[a-z]\w*$', not: {regex: '^err$'}}
    - {kind: short_var_declaration, not: {matches: acts}}
    - {kind: return_statement, has: {has: {kind: binary_expression}}}
    - {kind: if_statement, not: {has: {field: initializer, pattern: $_ANY}}}
---
id: return
rule: {kind: return_statement}
---
id: refusal
rule: {kind: call_expression, regex: '^(panic|errors\.New|fmt\.Errorf)\('}
---
id: result
rule: {kind: return_statement, not: {regex: '(?i)^return\s*(-?\d|none|nil|null|true|false)?;?$'}}
---
id: handler
rule: {kind: if_statement, has: {field: condition, regex: 'err != nil'}}
