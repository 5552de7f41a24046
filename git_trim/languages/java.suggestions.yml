# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: called-from-outside
rule:
  any:
    - has:
        kind: modifiers
        regex: '@'
    - kind: method_declaration
      has: {field: name, regex: ^(main$|test|(read|write)(Object|Resolve|Replace)$)}
    - kind: class_declaration
      has: {field: name, regex: (Tests?|IT)$}
    - kind: variable_declarator
      regex: ^serialVersionUID\b
---
id: subclass
rule:
  kind: class_declaration
  has: {any: [{kind: superclass}, {kind: super_interfaces}]}
---
id: list-of-names
rule:
  kind: import_declaration
---
id: test-case
rule:
  kind: method_declaration
  has: {kind: modifiers, regex: '@Test\b'}
---
id: swallowing-try
rule:
  kind: try_statement
  has:
    kind: catch_clause
    regex: ^catch \((final )?(Exception|Throwable|RuntimeException)\b
    has:
      field: body
      not:
        has:
          not:
            any:
              - kind: line_comment
              - kind: block_comment
              - {kind: expression_statement, has: {matches: log}}
              - {kind: return_statement, regex: '^return( (null|false|true))?;$'}
              - regex: ^\W*$
---
id: method
rule:
  kind: method_declaration
---
id: guard
rule:
  kind: if_statement
  not: {has: {field: alternative, regex: .}}
  has:
    field: consequence
    has:
      any: [{kind: return_statement}, {kind: throw_statement}, {kind: continue_statement}]
