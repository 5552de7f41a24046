# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: called-from-outside
rule:
  any:
    - kind: export_statement
      regex: ^export default\b
    - has: {kind: decorator}
    - follows: {kind: decorator}
    - kind: method_definition
      any:
        - has: {field: name, regex: '^(constructor|toString|toJSON|valueOf|\[.*)$'}
        - inside: {kind: object}
    # Frameworks look for these names among a file's exports.
    - kind: export_statement
      regex: ^export (async function|function|const) ([A-Z]{3,7}|generate((Image)?Metadata|StaticParams|Viewport|Sitemaps)|get(Static|ServerSide)\w+|config|metadata|runtime|dynamic\w*|revalidate|middleware|loader|action|handler|(de)?activate)\b
---
id: subclass
rule:
  kind: class_declaration
  has: {kind: class_heritage}
---
id: list-of-names
rule:
  any:
    - kind: import_statement
    - kind: export_statement
      has: {kind: export_clause}
    - kind: expression_statement
      regex: ^module\.exports = \{[\w\s,]*\};?$
---
id: test-case
rule:
  kind: call_expression
  has: {field: function, regex: ^(it|test)$}
---
id: swallowing-try
rule:
  kind: try_statement
  has:
    kind: catch_clause
    has:
      field: body
      not:
        has:
          not:
            any:
              - kind: comment
              - kind: continue_statement
              - {kind: expression_statement, has: {matches: log}}
              - {kind: return_statement, regex: '^return( (undefined|null|false|true|\[\]|\{\}))?;?$'}
              - regex: ^\W*$
---
id: method
rule:
  kind: method_definition
---
id: guard
rule:
  kind: if_statement
  not: {has: {kind: else_clause}}
  has:
    field: consequence
    has:
      any: [{kind: return_statement}, {kind: throw_statement}, {kind: continue_statement}]
---
id: existence-check
rule:
  kind: expression_statement
  regex: ^expect\((typeof [\w.]+\)\.toBe\(.function.\)|\w+\)\.toBeDefined\(\)|true\)\.toBe\(true\));?$
