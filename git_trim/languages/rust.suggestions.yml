# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: called-from-outside
rule:
  any:
    - kind: function_item
      has: {field: name, regex: ^main$}
    - kind: function_item
      follows:
        kind: attribute_item
        not: {regex: '^#\[(allow|expect|cfg|doc|inline|must_use|deprecated)'}
        stopBy: {not: {kind: attribute_item}}
---
id: list-of-names
rule:
  kind: use_declaration
---
id: test-case
rule:
  kind: function_item
  follows:
    kind: attribute_item
    regex: ^#\[(\w+::)?(rs)?test\b
    stopBy: {not: {kind: attribute_item}}
---
id: subclass
rule:
  kind: impl_item
  has: {field: trait, regex: .}
