extends: javascript
---
id: file-definition
ignores: ['*.d.ts']
rule:
  all:
    - any:
        - matches: definition
        - any: [{kind: type_alias_declaration}, {kind: interface_declaration}]
          has: {field: name, pattern: $NAME}
    - matches: in-a-module
---
id: private-definition
rule:
  kind: method_definition
  has: {field: name, pattern: $NAME, not: {regex: '^constructor$'}}
  regex: '^(private\b|[#_])'
  not: {follows: {kind: decorator}}
---
id: harmless-definition
rule:
  any:
    - kind: function_declaration
    # `type A = Assert<B>` is a check that the compiler makes.
    - {kind: type_alias_declaration, not: {has: {field: value, kind: generic_type}}}
    - kind: interface_declaration
    - {kind: method_definition, regex: '^#'}
    # A framework or a base class may call a private method by its name.
    - kind: method_definition
      regex: '^private\b'
      has: {field: name, not: {regex: '^(to[A-Z]\w*|valueOf|then)$'}}  # The language calls these.
      not: {inside: {inside: {has: {any: [{kind: class_heritage}, {kind: decorator}]}}}}
    - matches: declaration-of-one
      has:
        kind: variable_declarator
        not:
          any:
            - regex: '^_'
            - has: {field: value, not: {matches: plain-value}}
            - has: {field: type, not: {regex: '^: (number|string|boolean|any)(\[\])?$'}}  # Such as `never`.
