# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: called-from-outside
rule:
  any:
    - kind: function_declaration
      has: {field: name, regex: ^(main$|init$|Test|Benchmark|Example|Fuzz)}
    # The methods of the standard interfaces.
    - kind: method_declaration
      has:
        field: name
        regex: ^((Go)?String|Error|Unwrap|Is|As|(Unm|M)arshal\w+|ServeHTTP|RoundTrip|Read(At|From|Byte|Rune|Dir)?|Write(At|To|Byte|String|Header)?|Close|Len|Less|Swap|Scan|Value|Set|Type|Format)$
---
id: test-case
rule:
  kind: function_declaration
  has: {field: name, regex: ^Test}
---
id: method
rule:
  kind: method_declaration
---
id: guard
rule:
  kind: if_statement
  not: {any: [{has: {field: alternative, regex: .}}, {has: {field: initializer, regex: .}}]}
  has:
    field: consequence
    has:
      has: {any: [{kind: return_statement}, {kind: continue_statement}]}
---
# An interface lists its methods, and uses none of them.
id: list-of-names
rule:
  kind: method_elem
