extends: common
---
id: print
rule:
  kind: method_invocation
  regex: '^(System\.(out|err)\.print(ln|f)?|Thread\.dumpStack)\('
---
id: log
rule:
  kind: method_invocation
  regex: '(?i)^log(ger)?\.(trace|debug|info|fine\w*)\('
---
id: text
rule: {kind: string_fragment}
---
id: effect
rule:
  any:
    - kind: method_invocation
      not: {has: {field: name, regex: '^(toString|size|length|isEmpty|getClass|getName|valueOf|format|equals|nanoTime|currentTimeMillis)$'}}
    - kind: object_creation_expression
    - kind: assignment_expression
    - kind: update_expression
---
id: block
rule:
  any: [{kind: if_statement}, {kind: enhanced_for_statement}]
---
id: entry-point
rule: {kind: method_declaration, has: {field: name, regex: '^main$'}}
---
id: script
rule: {matches: entry-point}
---
id: one-variable
rule:
  has: {field: declarator, has: {field: name, pattern: $NAME}}
  not: {any: [{matches: acts}, {has: {regex: '^,$'}}]}
---
id: local-definition
rule: {kind: local_variable_declaration, matches: one-variable}
---
# Annotations and serialization use members that nothing names.
id: private-definition
rule:
  has: {kind: modifiers, regex: '^private\b[^@]*$'}
  any:
    - kind: method_declaration
      has: {field: name, pattern: $NAME, not: {regex: '^(read|write)(Object|Resolve|Replace)'}}
    - kind: field_declaration
      regex: '^private static final\b'
      matches: one-variable
      not: {has: {field: declarator, regex: '^serial'}}
---
id: harmless-definition
rule:
  any:
    - kind: method_declaration
    - any: [{kind: local_variable_declaration}, {kind: field_declaration}]
      has:
        field: declarator
        has:
          field: value
          any: [{kind: identifier}, {kind: decimal_integer_literal}, {kind: string_literal}, {kind: 'true'}, {kind: 'false'}, {kind: null_literal}]
---
id: upkeep
rule: {kind: update_expression, has: {kind: identifier, pattern: $NAME}}
---
id: looks-up-members
rule: {kind: method_invocation, has: {field: name, regex: '^getDeclared(Method|Field)s?$'}}
---
id: named-import
rule: {kind: import_declaration, not: {has: {kind: asterisk}}}
---
id: harmless-import
rule: {kind: import_declaration}
---
id: plain-statement
rule:
  any:
    - kind: expression_statement
      has: {kind: assignment_expression, has: {field: left, kind: identifier}}
    - {kind: local_variable_declaration, not: {matches: acts}}
    - {kind: return_statement, has: {kind: binary_expression}}
    - kind: if_statement
      has: {field: consequence, any: [{kind: block}, {matches: plain-statement}]}
---
id: return
rule: {kind: return_statement}
---
id: refusal
rule:
  any: [{kind: throw_statement}, {kind: assert_statement}]
---
id: result
rule: {kind: return_statement, not: {regex: '(?i)^return\s*(-?\d|none|nil|null|true|false)?;?$'}}
---
id: handler
rule: {kind: catch_clause}
