# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: type-declaration
rule:
  any: [{kind: interface_declaration}, {kind: type_alias_declaration}, {kind: ambient_declaration}]
